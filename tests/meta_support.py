"""Reference records for the meta-analysis tests, and their tables as arrays."""

import csv
import json

import numpy as np
import pytest
from support import REFERENCE, unshipped

from holdsup.stats.meta.design import design

FOLDER = REFERENCE / "meta"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
HARD = json.loads((FOLDER / "hard_cases.json").read_text())
PAIRS = "data/heyard_held_2025_pairs.csv"


def unshipped_records():
    return json.loads(unshipped("reference/meta/expected.json").read_text())


def records(key, source):
    """The records under a key: those that ship, or those of the replication pairs, which do not."""
    found = (
        EXPECTED[key] if source == "shipped" else [one for one in unshipped_records()[key] if one["data"] == "pairs"]
    )
    assert found
    return found


both_sources = pytest.mark.parametrize("source", ["shipped", "pairs"])


def table(name):
    with (unshipped(PAIRS) if name == "pairs" else FOLDER / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns = {column: np.array([row[column] for row in rows]) for column in rows[0]}
    columns = {key: cells if cells[0][0].isalpha() else cells.astype(float) for key, cells in columns.items()}
    if name == "pairs":
        columns["yi"] = columns["estimate_o"] - columns["estimate_r"]
        columns["vi"] = columns["se_o"] ** 2 + columns["se_r"] ** 2
    return columns


def design_of(columns, terms):
    rows = []
    for term in terms:
        cells = np.log(columns[term[4:]]) if term.startswith("log_") else columns[term]
        rows += [cells] if cells.dtype.kind == "f" else [cells == level for level in np.unique(cells)[1:]]
    return design(np.array(rows, float).reshape(-1, len(columns["yi"])))


def agree(got, expected, tolerance):
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance * 1e-3)


def agree_estimates(got, record, tolerance):
    for ours, theirs in (("estimate", "coef"), ("se", "se"), ("lower", "ci_low"), ("upper", "ci_high"), ("p", "p")):
        if theirs in record:
            agree(getattr(got, ours), record[theirs], tolerance)
