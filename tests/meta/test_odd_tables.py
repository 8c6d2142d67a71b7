"""Tiny, tied and lopsided tables give a whole report or an InputError, and never another exception or a warning."""

from contextlib import suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from holdsup import InputError, explain, pool, select
from holdsup.meta.options import METHODS, TESTS


@st.composite
def tables(draw):
    n = draw(st.integers(1, 9))

    def column(*values):
        return draw(st.lists(st.sampled_from(values), min_size=n, max_size=n))

    return {
        "estimate": column(0.0, 0.0, 0.3, -1.2, 2.5, 1e4),
        "se": column(1.0, 1.0, 0.2, 0.5, 1e-5, 300.0),
        "x": column(0.0, 1.0, 2.0, 3.5, 40.0, None),
        "lab": column("a", "b", "c"),
    }


kinds = st.sampled_from(["additive", "multiplicative"])
formulas = st.sampled_from(["", "x", "lab", "se", "log1p(x) + lab"])
likelihoods = st.sampled_from(["ml", "reml"])
floors = st.sampled_from(["fit", "after"])


def every_table(result):
    assert result.summary()
    for name in result.table_makers():
        with suppress(InputError):
            assert result.table(name).render("json")


@given(tables(), st.sampled_from(list(METHODS)), st.sampled_from(list(TESTS)), *[st.sampled_from([None, "lab"])] * 2)
def test_pool(table, method, test, cluster, by):
    with suppress(InputError):
        pooled = pool(table, method=method, test=test, cluster=cluster, by=by)
        assert min(table["estimate"]) - 1e-6 <= pooled.estimate <= max(table["estimate"]) + 1e-6
        every_table(pooled)


@given(tables(), formulas, formulas, kinds, likelihoods, floors)
def test_explain(table, location, scale, kind, method, floor):
    with suppress(InputError):
        model = explain(table, location=location, scale=scale, heterogeneity=kind, method=method, floor=floor)
        assert np.isfinite(model.slopes.estimate).all()
        assert model.predict(table).summary()
        every_table(model)


@given(tables(), formulas, formulas, kinds, likelihoods, floors, st.sampled_from(["aicc", "loo"]))
def test_select(table, location, scale, kind, method, floor, criterion):
    with suppress(InputError):
        options = {"heterogeneity": kind, "method": method, "floor": floor, "criterion": criterion}
        found = select(table, candidates=location, scale_candidates=scale, **options)
        assert abs(found.weights.sum() - 1) < 1e-9
        every_table(found)


@given(st.text("xlab+*:()^`,~ 12-.Ifactorlog", max_size=14))
def test_any_formula(text):
    with suppress(InputError):
        data = {"estimate": np.arange(12.0) % 5, "se": np.ones(12), "x": np.arange(12.0), "lab": ["a", "b"] * 6}
        assert explain(data, location=text).summary()
