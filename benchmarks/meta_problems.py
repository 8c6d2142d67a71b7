"""Made-up inputs for timing pool, explain and select, and the Python peers where they are installed."""

import os
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from harness import r_peer

_FOLDER = tempfile.TemporaryDirectory()


def in_r(job, *arguments):
    """On matrices this small, BLAS threads only slow R down."""
    with mock.patch.dict(os.environ, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1"):
        return r_peer("meta.R", job, *arguments)


def peer(name):
    return import_module(name) if find_spec(name) else None


def studies(count, seed=1):
    rng = np.random.default_rng(seed)
    variance = 0.05 * np.exp(0.7 * rng.normal(size=count))
    return {"estimate": 0.4 + rng.normal(size=count) * np.sqrt(variance + 0.1), "variance": variance}


def project(count, seed=1):
    """Pairs with numeric covariates x1 to x20, two-level ones b1 to b3 and three-level factors f1 and f2."""
    rng = np.random.default_rng(seed)
    se_o, se_r = np.exp(rng.normal([[-1.9], [-2.3]], 0.5, (2, count)))
    table = {f"x{number}": rng.normal(size=count) for number in range(1, 21)}
    table |= {f"b{number}": (rng.random(count) < 0.6).astype(float) for number in (1, 2, 3)}
    table |= {f"f{number}": rng.choice(["a", "b", "c"], count) for number in (1, 2)}
    spread = np.sqrt(se_o**2 + se_r**2 + 0.02 * np.exp(0.5 * table["x2"]))
    difference = se_o + 0.05 * table["x1"] + spread * rng.normal(size=count)
    original = 0.2 + rng.exponential(0.3, count)
    return {"estimate_o": original, "se_o": se_o, "estimate_r": original - difference, "se_r": se_r, **table}


def saved(table):
    path = Path(_FOLDER.name) / f"{len(list(Path(_FOLDER.name).iterdir()))}.csv"
    pd.DataFrame(table).to_csv(path, index=False)
    return path
