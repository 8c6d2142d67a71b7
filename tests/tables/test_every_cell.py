"""Each cell that holds anything is used, is listed as left out, or causes a question."""

import csv
import io

import numpy as np
import xlsxwriter
from hypothesis import event, given, settings
from hypothesis import strategies as st

from holdsup import InputError
from holdsup.files import Upload
from holdsup.meta.data.studies import read_studies
from holdsup.tables.cells import label
from holdsup.tables.groups import read_groups

NAMES = ["sham", "Søren", "KO +/-", "drug 10"]
STATISTICS = [np.mean, np.median, np.sum, len, lambda values: np.std(values, ddof=1)]
CLUTTER = st.sets(st.sampled_from(["title", "facts", "units", "names", "remark", "star", "summaries", "gap", "note"]))


def saved(rows, form):
    if form != "xlsx":
        text = io.StringIO()
        width = max(map(len, rows))
        csv.writer(text, delimiter=form).writerows([*map(label, row), *[""] * (width - len(row))] for row in rows)
        return Upload("data.csv", text.getvalue().encode())
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
    return Upload("data.xlsx", stream.getvalue())


def laid_out(groups, layout, clutter, rng):
    """The header and the body. Every number is distinct, so each can be traced."""
    depth, kept = max(map(len, groups.values())), rng.permutation(len(STATISTICS))[: rng.integers(1, 4)]
    summaries = {name: [round(float(STATISTICS[at](own)), 4) for at in kept] for name, own in groups.items()}
    if "star" in clutter:
        groups = groups | {NAMES[0]: ["99.125*", *groups[NAMES[0]]]}
        depth += 1
    padded = {name: [*own, *[""] * (depth - len(own))] for name, own in groups.items()}
    foot = summaries if "summaries" in clutter else dict.fromkeys(groups, ())
    if layout == "rows":
        header = ["", *(f"Mouse {n + 1}" for n in range(depth)), *(f"s{'x' * n}" for n in range(len(foot[NAMES[0]])))]
        return [header], [[name, *own, *foot[name]] for name, own in padded.items()]
    if layout == "long":
        head, body = (
            [["group", "value"], ["", "(g)"]],
            [[name, x] for name in groups for x in [*groups[name], *foot[name]]],
        )
    else:
        head = [list(groups), ["g"] * len(groups)]
        body = [list(row) for row in zip(*([*padded[name], *foot[name]] for name in groups), strict=True)]
    if "names" in clutter:
        head, body = [["Mouse", *head[0]], ["", *head[1]]], [[f"m{n}", *row] for n, row in enumerate(body)]
    if "remark" in clutter:
        body[rng.integers(len(body))].append("thin, lost its tag")
    return head[: 1 + ("units" in clutter)], body


def cluttered(head, body, clutter, rng):
    if "gap" in clutter:
        body.insert(rng.integers(len(body)), [])
    above = [["Study 12: weights"]] * ("title" in clutter) + [["Year", 2027], ["Room", 14], []] * ("facts" in clutter)
    return [*above, *head, *body, *([[], ["Weighed before feeding."]] if "note" in clutter else [])]


def unaccounted(rows, used, usage):
    listed = {label(cell) for each in usage.omissions for cell in [*each.cells, each.column]}
    return {label(cell) for row in rows for cell in row} - listed - set(map(label, used)) - {""}


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32),
    sizes=st.lists(st.integers(4, 9), min_size=2, max_size=4),
    layout=st.sampled_from(["long", "wide", "rows"]),
    clutter=CLUTTER,
    form=st.sampled_from([",", ";", "\t", "xlsx"]),
)
def test_a_table_of_animals_gives_its_animals_and_accounts_for_the_rest(seed, sizes, layout, clutter, form):
    rng = np.random.default_rng(seed)
    values = iter((20 + rng.permutation(4000)[:40] / 1000 + 0.0005).round(4).tolist())
    groups = {name: [next(values) for _ in range(size)] for name, size in zip(NAMES, sizes, strict=False)}
    head, body = laid_out(groups, layout, clutter, rng)
    rows = cluttered(head, body, clutter, rng)
    try:
        read = read_groups(saved(rows, form))
    except InputError as question:
        event("asked")
        assert "summaries" in clutter and question.option in ("rows", "ignore"), question
        return
    assert {name: group.values.tolist() for name, group in read.stages[""].items()} == groups
    assert not unaccounted(rows, [*head[0], *groups, *(x for own in groups.values() for x in own)], read.usage)


@settings(max_examples=100)
@given(seed=st.integers(0, 2**32), count=st.integers(3, 12), clutter=CLUTTER, form=st.sampled_from([",", ";", "xlsx"]))
def test_a_review_gives_its_studies_and_accounts_for_the_rest(seed, count, clutter, form):
    rng = np.random.default_rng(seed)
    estimates, errors = rng.normal(size=count).round(5), rng.uniform(0.1, 0.5, count).round(5)
    studies = [[f"Study {n}", y, se] for n, (y, se) in enumerate(zip(estimates.tolist(), errors.tolist(), strict=True))]
    body = [[*row, f"n{n}"] if "names" in clutter else list(row) for n, row in enumerate(studies)]
    if "star" in clutter:
        body.insert(1, ["Withdrawn", "1.23456*", 0.98765])
    elif "summaries" in clutter:
        body.append(["Alle", round(np.average(estimates, weights=errors**-2), 4), round(sum(errors**-2) ** -0.5, 4)])
    head = [["study", "estimate", "se", *(["notes"] if "names" in clutter else [])]]
    rows = cluttered(head, body, clutter, rng)
    read = read_studies(saved(rows, form))
    assert read.estimate.tolist() == estimates.tolist()
    assert not unaccounted(rows, [*head[0][:3], *(cell for row in studies for cell in row)], read.rows.usage)


def test_clean_tables_are_read_whole_and_hardly_ever_questioned():
    rng, asked = np.random.default_rng(12), 0
    for _ in range(600):
        sizes, (digits, mean, sd) = (
            rng.integers(3, 13, rng.integers(2, 5)),
            [(1, 22, 1.5), (0, 300, 25), (0, 6, 2.5)][rng.integers(3)],
        )
        groups = {
            name: rng.normal(mean, sd, size).round(digits).tolist() for name, size in zip(NAMES, sizes, strict=False)
        }
        head, body = laid_out(groups, layout := rng.choice(["long", "wide"]), set(), rng)
        try:
            read = read_groups(saved([*head, *(rng.permutation(body) if layout == "long" else body)], ","))
        except InputError:
            asked += 1
            continue
        assert {name: sorted(group.values) for name, group in read.stages[""].items()} == {
            name: sorted(own) for name, own in groups.items()
        }
    assert asked <= 3
