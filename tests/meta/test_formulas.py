"""Degrees of freedom and summaries for which R's values were not pinned, against dense matrices and SciPy."""

import numpy as np
import pandas as pd
import pytest
from meta_support import FOLDER
from scipy import stats

from holdsup import explain, pool

SCHOOLS = pd.read_csv(FOLDER / "konstantopoulos2011.csv")


def test_a_three_level_test_has_clusters_less_coefficients_as_degrees_of_freedom():
    data = SCHOOLS.assign(era=np.where(SCHOOLS.year < 1990, "early", "late"))
    pooled = pool(data, cluster="district", by="era", test="hartung-knapp-unfloored")
    row, clusters = pooled.to_frame().iloc[0], data.district.to_numpy()
    covariance = np.diag(data.vi + row.tau2_within) + row.tau2_between * (clusters[:, None] == clusters)
    precision, residuals = np.linalg.inv(covariance), data.yi.to_numpy() - row.estimate
    se = np.sqrt(residuals @ precision @ residuals / (len(data) - 1) / precision.sum())
    assert data.district.nunique() == 11
    assert (row.lower, row.upper) == pytest.approx(stats.t.interval(0.95, 10, row.estimate, se), rel=1e-9)
    assert (pooled.subgroup_test.df, pooled.subgroup_test.df2) == (1, 9)


def test_the_i2_of_three_levels_counts_both_variances():
    row, weights = pool(SCHOOLS, cluster="district").to_frame().iloc[0], 1 / SCHOOLS.vi
    typical = (len(weights) - 1) * weights.sum() / (weights.sum() ** 2 - (weights**2).sum())
    total = row.tau2_between + row.tau2_within
    assert row.i2 == pytest.approx(100 * total / (total + typical), rel=1e-10)


def test_each_part_of_a_location_scale_model_has_rows_less_its_own_coefficients():
    table = explain(
        FOLDER / "bangertdrowns2004.csv", location="ni100 + college", scale="ni100", test="hartung-knapp"
    ).to_frame()
    df = table.part.map({"location": 48 - 3, "scale": 48 - 2})
    np.testing.assert_allclose(table.upper - table.estimate, stats.t.isf(0.025, df) * table.se, rtol=1e-9)
