"""The result of `simulate`: its table, its report and its plots."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from holdsup.engine import Tally
from holdsup.engine.tally import proportion
from holdsup.errors import InputError, choice, listing
from holdsup.files import write_new
from holdsup.mentions import Option
from holdsup.replication.rules.labels import line_style, own_line_styles
from holdsup.replication.rules.scoring import benefit_sign
from holdsup.report import Block, Code, Columns, Heading, Paragraph, Plot, Tabular
from holdsup.report.plots import BLACK, BLUE, ORANGE, VERMILION
from holdsup.report.tabled import Tabled
from holdsup.report.wording import counted, number, percent
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.regions import Rule
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.translation import CRITERIA, POOLING, TRIAL, TRUE_HUMAN
from holdsup.tables import Usage
from holdsup.translation.simulate import plots as nested_loops
from holdsup.translation.simulate.plots import Factor, Line
from holdsup.translation.simulate.ranking import Ranking
from holdsup.translation.simulate.scenario import Scenario

# From the slowest loop of a plot to the fastest.
FACTOR_TITLES = {
    "test": "Test of the pooled animal studies",
    "require_same_sign": "Same sign required",
    "level": "One-sided level",
    "bf_threshold": "Bayes factor threshold",
    "edgington_weight": "Edgington weight",
    "variance_animal": "Variance within animal studies",
    "variance_human": "Variance within human studies",
    "n_animal": "Animals per group",
    "n_human": "Humans per group",
    "mu_animal": "Animal effect",
    "mu_human": "Human effect",
    "tau2_animal": "Animal heterogeneity τ²",
    "tau2_human": "Human heterogeneity τ²",
    "k": "Animal studies pooled",
}
CRITERION_WORDS = {
    "none": "all animal findings",
    "lenient": "beneficial animal findings",
    "strict": "significant, beneficial animal findings",
}
_FIRST_COLUMNS = ("mu_animal", "mu_human", "tau2_animal", "tau2_human", "n_animal", "k")
_ANIMAL = ("test", "level", "variance_animal", "n_animal", "mu_animal", "tau2_animal", "k")
_HUMAN = ("level", "variance_human", "n_human", "mu_human", "tau2_human")
_FIGURES = ("significant_animal", "significant_human", "mean_animal_estimate")


def reserved_names(rules: Rules) -> set[str]:
    return {*FACTOR_TITLES, *rules.names, *_FIGURES, "criterion", "pairs", "reps", "failed"}


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabled):
    """How often each rule declares a translation, in each scenario and under each continuation criterion."""

    scenario: Scenario
    rule_names: tuple[str, ...]
    tally: Tally
    reps: int
    seed: int
    mcse: float | None = None
    origin: tuple[str, ...] = ()
    read: Sequence[Usage] = ()

    @property
    def title(self) -> str:
        return "How do the rules behave in this field?"

    @cached_property
    def _standard_rules(self) -> dict[str, Rule]:
        rules = self.scenario.grid().rules[0]
        return {name: rules.each[name] for name in rules.names}

    @property
    def _labels(self) -> dict[str, str]:
        """A user's own rule keeps its name."""
        standard = self._standard_rules
        return {name: standard[name].label if name in standard else name for name in self.rule_names}

    @cached_property
    def _cube(self) -> dict[str, Values]:
        """Every column, with an axis for each factor in the order of FACTOR_TITLES and a last one for the criterion."""
        axes, reps = {**self.scenario.factors, "criterion": CRITERIA}, np.array(self.reps)

        def shape(without: Sequence[str] = ()) -> list[int]:
            """Of a tally that does not depend on these axes."""
            return [1 if name in without else len(levels) for name, levels in axes.items()]

        animal_shape, human_shape = shape((*TRIAL, *TRUE_HUMAN)), shape((*POOLING, "mu_animal", "criterion"))
        pairs, error, squares = (self.tally[name].reshape(animal_shape) for name in ("pairs", "error", "squared_error"))
        fitted, significant = (pairs[..., [CRITERIA.index(name)]] for name in ("none", "strict"))
        successes = np.moveaxis(self.tally["successes"], -2, 0).reshape(-1, *shape())  # by rule
        figures = {name: proportion(hits, pairs) for name, hits in zip(self.rule_names, successes, strict=True)}
        figures["significant_animal"] = proportion(significant, fitted)
        figures["significant_human"] = proportion(self.tally["human_significant"].reshape(human_shape), reps)
        cube: dict[str, Values] = dict(zip(axes, np.meshgrid(*axes.values(), indexing="ij", sparse=True), strict=True))
        with np.errstate(invalid="ignore", divide="ignore"):
            bias, sign = error / pairs, benefit_sign(self.scenario.benefit)
            mcse = np.sqrt(np.maximum(squares / pairs - bias**2, 0) / (pairs - 1))
        figures["mean_animal_estimate"] = cube["mu_animal"] + sign * bias, np.where(pairs > 1, mcse, np.nan)
        cube |= {"pairs": pairs, "reps": reps, "failed": reps - fitted}
        for name, (value, its_mcse) in figures.items():
            cube[name], cube[f"{name}_mcse"] = value, its_mcse
        order = [list(axes).index(name) for name in (*FACTOR_TITLES, "criterion")]
        return {name: np.broadcast_to(values, shape()).transpose(order) for name, values in cube.items()}

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"scenarios": self._scenarios}

    def usages(self) -> Sequence[Usage]:
        return self.read

    def _scenarios(self) -> Columns:
        errors = [f"{name}_mcse" for name in self.rule_names]
        figures = [f"{name}{suffix}" for name in _FIGURES for suffix in ("", "_mcse")]
        names = *_FIRST_COLUMNS, "criterion", "pairs", *self.rule_names, *errors, *figures, "reps", "failed"
        axes = [list(FACTOR_TITLES).index(name) for name in dict.fromkeys([*_FIRST_COLUMNS, *FACTOR_TITLES])]
        return {name: self._cube[name].transpose(*axes, -1).ravel() for name in (*names, *FACTOR_TITLES)}

    def save_scenario(self, path: str | os.PathLike[str]) -> Path:
        """Write the scenario file that was run, such as the one estimated from a review."""
        return write_new(path, self.scenario.to_toml().encode())

    @cached_property
    def ranking(self) -> Ranking:
        """Each rule's worst false success and mean power, over all animal findings."""
        return Ranking.of({name: values[..., 0] for name, values in self._cube.items()}, self._labels, self.scenario)

    def notes(self) -> list[str]:
        pairs = self._cube["pairs"]
        notes = [
            *self.origin,
            f"{counted(self.scenario.count, 'scenario')} of {self.reps:,} repetitions, seed {self.seed}.",
        ]
        if self.mcse is not None:
            short = int((pairs < 0.25 / self.mcse**2).sum())
            notes.append(
                f"The cap on repetitions leaves {short:,} of {pairs.size:,} rows with too few pairs to promise a Monte "
                f"Carlo error of {self.mcse:g}, since few animal findings go on there. {Option('reps')} sets the cap."
                if short
                else f"Every Monte Carlo error of a proportion is at most {self.mcse:g}."
            )
        if few := int((pairs < 100).sum()):
            notes.append(
                f"{counted(few, 'row')} rest on fewer than 100 pairs; do not rely on those, nor on their errors."
            )
        failed = int(self._cube["failed"].max())
        return [*notes, f"Up to {failed:,} repetitions of a scenario failed." if failed else "No repetition failed."]

    def blocks(self) -> list[Block]:
        plots = [self.rules_plot(criterion) for criterion in CRITERIA]
        return [
            *self.ranking.blocks(),
            *map(Paragraph, self.origin),
            Heading("Going on to humans", 2),
            self._criteria_table(),
            *plots,
            self.significance_plot(),
            self.estimates_plot(),
            Heading("Scenario", 2),
            Code(self.scenario.to_toml()),
            Paragraph(" ".join(self.notes()[len(self.origin) :]), "note"),
        ]

    def _criteria_table(self) -> Tabular:
        cube, axis = self._cube, list(FACTOR_TITLES).index("mu_animal")

        def row(index: int, effect: float) -> list[str]:
            pairs, means = (
                np.take(cube[name], index, axis).reshape(-1, 3) for name in ("pairs", "mean_animal_estimate")
            )
            going = pairs.sum(axis=0)
            with np.errstate(invalid="ignore"):
                shares, mean = going / going[0], np.nansum(pairs * means, axis=0) / going
            return [f"{effect:g}", *(percent(share, 1) for share in shares[1:]), *map(number, mean)]

        header = ["Animal effect", "Go on, lenient", "Go on, strict", "Mean estimate", "if lenient", "if strict"]
        caption = (
            "Lenient goes on with any beneficial animal estimate, strict only with a significant one; both inflate the "
            "estimate. Pooled over the other factors."
        )
        return Tabular(header, [row(*level) for level in enumerate(self.scenario.animal.effect)], caption)

    def rules_plot(
        self,
        criterion: str = "none",
        *,
        rules: Sequence[str] | None = None,
        only: Mapping[str, Any] | None = None,
        references: Mapping[str, float] | None = None,
    ) -> Plot:
        """A nested loop plot of success, with a panel for each pair of true effects.

        `rules` picks the rules, `only` fixes factors, as in `{"n_animal": 10}`, and `references` adds labelled lines
        at proportions. Draw it with `holdsup.report.plots.draw`.
        """
        at = CRITERIA.index(choice("criterion", criterion, CRITERIA))
        factors, index = self._view(tuple(FACTOR_TITLES), only or {})
        styles = {name: line_style(rule) for name, rule in self._standard_rules.items()}
        styles |= own_line_styles([name for name in self.rule_names if name not in styles])
        names = [choice("rules", name, self.rule_names) for name in rules or self.rule_names]
        lines = [Line(self._labels[name], 100 * self._cube[name][(*index, at)], styles[name]) for name in names]
        layout = nested_loops.arrange(factors, FACTOR_TITLES["mu_animal"], FACTOR_TITLES["mu_human"])
        fixed = "".join(f"; {FACTOR_TITLES[name].lower()}: {value}" for name, value in (only or {}).items())
        caption = f"Success among {CRITERION_WORDS[CRITERIA[at]]}{fixed}"
        draw = partial(nested_loops.draw, layout, lines, "Success (%)", self._references(references), caption)
        how = f" {nested_loops.HOW_TO_READ}" if layout.loops else ""
        return Plot(f"rules-{CRITERIA[at]}", f"{caption}.{how}", draw, layout.size)

    def significance_plot(self, references: Mapping[str, float] | None = None) -> Plot:
        """The share of significant findings in each species."""
        parts = []
        for species, names, colour in (("animal", _ANIMAL, BLUE), ("human", _HUMAN, VERMILION)):
            factors, index = self._view(names, {})
            line = Line("", 100 * self._cube[f"significant_{species}"][(*index, 0)], {"color": colour})
            parts.append((nested_loops.arrange(factors), [line], f"{species.capitalize()} findings"))
        lines = {name: at for name, at in self._references(references).items() if name != "α²"}
        draw = partial(nested_loops.side_by_side, parts, "Significant findings (%)", lines)
        return Plot("significant", "The share of significant, beneficial findings.", draw, (9.0, parts[0][0].size[1]))

    def estimates_plot(self) -> Plot:
        """The mean animal estimate among the findings that go on under each criterion."""
        factors, index = self._view(_ANIMAL, {})
        styles = ({"color": c, "linestyle": dash} for c, dash in ((BLACK, "-"), (ORANGE, "--"), (BLUE, ":")))
        lines = [
            Line(name, self._cube["mean_animal_estimate"][(*index, at)], style)
            for at, (name, style) in enumerate(zip(("No criterion", "Lenient", "Strict"), styles, strict=True))
        ]
        truths = {f"μ = {effect:g}": effect for effect in self.scenario.animal.effect[:6]}
        layout, caption = nested_loops.arrange(factors), "Mean estimate of the animal findings that go on to humans"
        draw = partial(nested_loops.draw, layout, lines, "Mean animal estimate", truths, caption, from_zero=False)
        return Plot("estimates", f"{caption}.", draw, layout.size)

    def _references(self, more: Mapping[str, float] | None) -> dict[str, float]:
        level, *others = self.scenario.rules.level
        lines = ({} if others else {"α²": level**2, "α": level}) | dict({"80%": 0.8} if more is None else more)
        return {name: 100 * share for name, share in lines.items()}

    def _view(self, names: Sequence[str], only: Mapping[str, Any]) -> tuple[list[Factor], list[Any]]:
        """Those of the named factors that vary, and the index that leaves just their axes."""
        levels = self.scenario.factors
        for name, value in only.items():
            if name not in levels or value not in levels[name]:
                known = listing(levels.get(name, levels))
                raise InputError(f"The grid has no {name} = {value!r}. Choose from {known}.", "only")
        varying = [name for name in FACTOR_TITLES if name in names and name not in only and len(levels[name]) > 1]
        index = [
            slice(None) if name in varying else levels[name].index(only[name]) if name in only else 0
            for name in FACTOR_TITLES
        ]
        return [Factor(FACTOR_TITLES[name], levels[name]) for name in varying], index
