"""The plots of a meta-regression."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from holdsup.meta.explain.analysis import ExplainAnalysis
from holdsup.meta.forest import MOST_DOTS, capital, spaced
from holdsup.report import Plot
from holdsup.report.plots import BLACK, BLUE, GREY, SKY, VERMILION, panels, short
from holdsup.report.wording import p_is
from holdsup.stats.meta.models.diagnostics import influence
from holdsup.stats.meta.weighted import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 300
_MOST_BANDS = 8


def ordered_plot(result: ExplainAnalysis) -> Plot:
    def draw(ax: "Axes") -> None:
        shown = spaced(result.observations.y, _MOST_BARS)
        estimate, _, lower, upper, _ = (values[shown] for values in result.singles)
        ranks = np.linspace(1, len(result.fit.y), len(shown))
        clear = (lower > 0) | (upper < 0)
        for flags, colour, marker, label in ((~clear, BLUE, "o", "holds 0"), (clear, VERMILION, "^", "excludes 0")):
            ax.vlines(ranks[flags], lower[flags], upper[flags], color=colour, linewidth=0.8)
            ax.plot(ranks[flags], estimate[flags], marker, color=colour, markersize=3, label=f"Interval {label}")
        ax.axhline(0, color=BLACK, linestyle="--", linewidth=0.8)
        ax.set(xlabel=f"{capital(result.observations.unit[1])}, in order", ylabel=capital(result.observations.outcome))
        ax.locator_params(axis="x", integer=True)
        ax.legend(loc="upper left")

    caption = f"Each {result.observations.unit[0]} with its {result.inference.coverage} confidence interval."
    if len(result.fit.y) > _MOST_BARS:
        caption += f" {_MOST_BARS} are shown, evenly spaced."
    return Plot("differences", caption, draw)


def standardised_plot(result: ExplainAnalysis) -> Plot:
    def draw(ax: "Axes") -> None:
        left, right = panels(ax, 1, 2)[0]
        standardised = result.fit.y / result.singles.se
        ends = min(-4.0, np.floor(standardised.min())), max(4.0, np.ceil(standardised.max()))
        bars = {"density": True, "color": SKY, "edgecolor": "white"}
        left.hist(standardised, int(min(2 * (ends[1] - ends[0]), 40)), range=ends, **bars)
        grid = np.linspace(-4, 4, 200)
        left.plot(grid, np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi), color=BLACK, label="If no pair differed")
        left.set(xlabel="Standardised difference", ylabel="Density", ylim=(0, 1.15 * left.get_ylim()[1]))
        left.legend(loc="upper left")
        right.hist(result.singles.p, 20, range=(0, 1), **bars)
        right.axhline(1, color=BLACK)
        right.set(xlabel="p-value of each pair's Q-test", title=f"All pairs together: {p_is(result.overall_test.p)}")

    return Plot("standardised", "Standardised differences and Q-tests, against chance alone.", draw, (7.0, 3.2))


def qq_plot(result: ExplainAnalysis) -> Plot:
    def draw(ax: "Axes") -> None:
        residuals = influence(result.fit).standardised
        residuals = np.sort(residuals[~np.isnan(residuals)])
        shown = spaced(residuals, MOST_DOTS)
        ax.axline((0, 0), slope=1, color=BLACK, linewidth=0.8)
        ax.plot(ndtri((shown + 0.5) / len(residuals)), residuals[shown], "o", color=BLUE, markersize=3)
        ax.set(xlabel="Normal quantile", ylabel="Standardised residual")

    return Plot("qq", "Normal quantile plot of the standardised residuals.", draw, (4.2, 4.0))


def band_plots(result: ExplainAnalysis) -> list[Plot]:
    """One plot per covariate; the first is named "band", and the others "band-2" and so on."""
    columns = list({one.column: None for term in (*result.location.terms, *result.scale.terms) for one in term})
    target = "true values" if result.fit.model.additive else "new estimates of typical precision"
    others = " Other covariates are at their median or commonest level." if len(columns) > 1 else ""
    return [
        Plot(
            f"band-{place}".removesuffix("-1"),
            f"The fit along {column}, with {result.inference.coverage} intervals for the mean and {target}.{others}",
            partial(_band, result, column),
        )
        for place, column in enumerate(columns[:_MOST_BANDS], 1)
    ]


def _band(result: ExplainAnalysis, column: str, ax: "Axes") -> None:
    observations = result.observations
    found, shown = observations.covariates[column], spaced(result.fit.v, MOST_DOTS)
    factors = {one.column: levels for part in (result.location, result.scale) for one, levels in part.levels.items()}
    levels = list(factors.get(column, ()))
    grid = np.arange(len(levels), dtype=float) if levels else np.linspace(np.min(found), np.max(found), 120)
    values = {name: _typical(cells, len(grid)) for name, cells in observations.covariates.items()}
    with np.errstate(all="ignore"):  # a function may not exist between two observed values
        new = result.predicted(values | {column: levels or grid}, _typical_variance(result, column, grid))
    predicted = f"Prediction interval ({'true value' if result.fit.model.additive else 'new estimate'})"
    if levels:
        cells = found if isinstance(found, list) else observations.rows.labels(column)
        x = np.array([levels.index(cells[row]) for row in shown]) - 0.3 + 0.18 * (shown * 0.618 % 1)
        ax.vlines(grid, new["prediction_lower"], new["prediction_upper"], BLACK, "dashed", label=predicted, lw=1)
        ax.vlines(grid, new["lower"], new["upper"], SKY, label="Confidence interval", linewidth=8)
        ax.plot(grid, new["estimate"], "D", color=BLACK, markersize=4, label="Fitted mean")
        slant = {"rotation": 45, "ha": "right"} if len(levels) > 5 else {}
        ax.set_xticks(grid, [short(level, 18) for level in levels], minor=False, **slant)
        ax.set_xlim(-0.6, len(levels) - 0.5)
    else:
        x = np.asarray(found)[shown]
        for end, label in (("prediction_lower", predicted), ("prediction_upper", None)):
            ax.plot(grid, new[end], "--", color=BLACK, linewidth=1, label=label)
        ax.fill_between(
            grid, new["lower"], new["upper"], color=SKY, alpha=0.5, linewidth=0, label="Confidence interval"
        )
        ax.plot(grid, new["estimate"], color=BLACK, label="Fitted mean")
    sizes = 4 + 36 * np.sqrt(result.fit.v.min() / result.fit.v[shown])
    ax.scatter(x, observations.y[shown], sizes, BLUE, alpha=0.6, linewidths=0)
    ax.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    held = [
        f"{short(name, 20)} = {cells[0] if isinstance(cells, list) else f'{cells[0]:.3g}'}"
        for name, cells in values.items()
        if name != column
    ]
    others = f"\n{short('Fit at ' + ', '.join(held), 100)}" if held else ""
    ax.set(xlabel=short(column, 60) + others, ylabel=capital(observations.outcome))
    ax.legend(loc="upper left", ncols=3, columnspacing=1.0, bbox_to_anchor=(0, 1.08))


def _typical(values: Floats | list[str], count: int) -> Floats | list[str]:
    if isinstance(values, list):
        return [Counter(values).most_common(1)[0][0]] * count
    return np.full(count, np.quantile(values, 0.5, method="lower"))


def _typical_variance(result: ExplainAnalysis, column: str, grid: Floats) -> Floats:
    """The median sampling variance, unless the covariate is itself a standard error."""
    derived, along = result.observations.derived, result.observations.covariates[column]
    role = next((role for role, values in derived.items() if values is along), None)
    if role in ("se_o", "se_r"):
        return grid**2 + np.median(derived["se_r" if role == "se_o" else "se_o"]) ** 2
    return grid**2 if role == "se" else grid if role == "variance" else np.full(len(grid), np.median(result.fit.v))
