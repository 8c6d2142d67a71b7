"""Measure every default test and interval, and write docs/error-rates.csv and the tables of docs/validation.md.

    python benchmarks/error_rates.py [experiments] [replication] [meta]

Parts that are not named keep their rows. A part is a module error_rates_PART.py, whose `rows(reps, seed)` yields
(command, what, setting, kind, our rate, the usual R default, its rate).
"""

import importlib
import re
import sys
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"
RATES, PAGE = DOCS / "error-rates.csv", DOCS / "validation.md"
REPS = {"experiments": 20_000, "replication": 2_000, "meta": 2_000}
SEED = 2026
COLUMNS = ["command", "what", "setting", "kind", "ours", "peer", "theirs"]
MOST_REJECTED, LEAST_COVERED = 0.063, 0.92


def measure(part):
    rows = importlib.import_module(f"error_rates_{part}").rows(REPS[part], SEED)
    found = pd.DataFrame(map(tuple, rows), columns=COLUMNS).assign(part=part)
    kept = [pd.read_csv(RATES).query("part != @part")] if RATES.exists() else []
    rates = pd.concat([*kept, found]).sort_values("part", key=lambda parts: parts.map(list(REPS).index), kind="stable")
    rates.round(4).to_csv(RATES, index=False)


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def tables(rates):
    """Each table of the page, by the name in its marker."""
    judged = rates[rates.kind.isin(["rejects", "covers"])]
    summary = []
    for (command, what, kind), group in judged.groupby(["command", "what", "kind"], sort=False):
        ours, theirs = (f"{group[side].min():.1%} to {group[side].max():.1%}" for side in ("ours", "theirs"))
        if len(group) == 1:
            ours, theirs = (f"{group[side].item():.1%}" for side in ("ours", "theirs"))
        summary.append(
            [f"`{command}`", what, str(len(group)), f"{kind} {ours}", theirs, "; ".join(group.peer.unique())]
        )
    is_miss = ((judged.kind == "rejects") & (judged.ours > MOST_REJECTED)) | (
        (judged.kind == "covers") & (judged.ours < LEAST_COVERED)
    )

    def listed(chosen):
        header = ["Command", "Test or interval", "Setting", "holdsup", "R"]
        rows = [
            [f"`{row.command}`", row.what, row.setting, f"{row.kind} {row.ours:.1%}", f"{row.theirs:.1%}"]
            for row in chosen.itertuples()
        ]
        return markdown(header, rows)

    widths = rates[rates.kind == "width"].merge(judged, on=["what", "setting"], suffixes=("", "_covers"))
    return {
        "rates": markdown(["Command", "Test or interval", "Settings", "holdsup", "R", "R's default"], summary),
        "misses": listed(judged[is_miss]),
        "power": listed(rates[rates.kind == "finds"]),
        "widths": markdown(
            ["Setting", "holdsup: width", "Coverage", "R: width", "Coverage"],
            [
                [
                    row.setting,
                    f"{row.ours:.2f}",
                    f"{row.ours_covers:.1%}",
                    f"{row.theirs:.2f}",
                    f"{row.theirs_covers:.1%}",
                ]
                for row in widths.itertuples()
            ],
        ),
    }


def filled(page, rates):
    """The page with the table under each marker replaced."""
    found = tables(rates)
    return re.sub(r"(<!-- table of (\w+) -->\n\n)(\|.*\n)*", lambda match: f"{match[1]}{found[match[2]]}\n", page)


if __name__ == "__main__":
    for name in sys.argv[1:] or REPS:
        measure(name)
    PAGE.write_text(filled(PAGE.read_text("utf-8"), pd.read_csv(RATES)), "utf-8")
