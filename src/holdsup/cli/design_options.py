"""The options by which `plan` and `search` describe an experiment."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from holdsup.cli.options import Integers, Numbers, Words, assignments, given
from holdsup.errors import InputError
from holdsup.experiments.spec.typed import contrast_weights, each_group, typed_groups


@Parameter(name="*", group=Group("The experiment", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class Described:
    groups: Words = None
    """The number of groups, or their names. For plan, several numbers or a range such as 2..10 make a grid."""
    factor: list[str] | None = None
    """A factor and its levels, as NAME=LEVEL,LEVEL. Repeat it for each factor, in place of --groups."""
    effect: Numbers = None
    """The true effect that you hope for, in the outcome's units."""
    effect_in: list[str] | None = None
    """The group, or FACTOR=LEVEL, that has the effect. Default: the last comparison's."""
    sd: Annotated[Numbers, Parameter(alias="--scale")] = None
    """The outcome's SD, or one for each group. Lognormal: on the log scale. Cauchy: the scale. Default: 1."""
    location: Numbers = None
    """The outcome's mean, or one for each group. Lognormal: on the log scale. Default: 0."""
    distribution: Literal["normal", "lognormal", "cauchy"] | None = None
    """Default: normal."""
    cluster_size: int | None = None
    """Animals in each cage or litter."""
    icc: float | None = None
    """The intraclass correlation within cages or litters."""
    cluster_treatment: Literal["whole", "within"] | None = None
    """Whether a whole cluster gets one treatment (default), or each holds all groups."""
    dropout: float | None = None
    """The share of animals expected to be lost, such as 0.1."""

    def keywords(self, sizes: Integers = None) -> dict[str, Any]:
        factors = assignments("factor", self.factor)
        keys = given(
            groups=typed_groups(self.groups),
            factors={name: [level.strip() for level in levels.split(",")] for name, levels in factors.items()} or None,
            effect=self.effect,
            effect_in=self.effect_in,
            distribution=self.distribution,
            clusters=given(size=self.cluster_size, icc=self.icc, treatment=self.cluster_treatment) or None,
            dropout=self.dropout,
        )
        lists = given(sd=self.sd, location=self.location)
        keys |= {name: values[0] for name, values in lists.items() if len(values) == 1}
        own = {name: values for name, values in lists.items() if len(values) > 1} | given(n=sizes)
        return keys | ({"groups": each_group(keys.get("groups"), own)} if own else {})


@Parameter(name="*", group=Group("The analysis", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Analysed:
    comparisons: Words = None
    """all, control, main-effects, interactions or simple-effects. Default: control if one is named, else all."""
    control: str | None = None
    """The control group. Default: the first."""
    pair: list[tuple[str, str]] | None = None
    """Two groups to compare, the second minus the first. Repeat it for several."""
    main: list[str] | None = None
    """A factor whose main effects are compared."""
    interaction: list[tuple[str, str]] | None = None
    """Two factors whose interactions are compared."""
    simple: list[str] | None = None
    """A factor whose levels are compared within each combination of the others."""
    within: list[str] | None = None
    """FACTOR=LEVEL: keep --main, --interaction and --simple to this level."""
    contrast: list[str] | None = None
    """Any contrast, as "A=1, B=-1/2, C=-1/2"."""
    test: Literal["welch", "pooled"] | None = None
    """The t-test that picks the winner. Default: welch."""
    adjust: Words = None
    """Any of none, bonferroni, holm, hochberg, hommel, bh, dunnett, dunnett-step-down, tukey, tukey-step-down and
    shaffer, or all. Power uses the first. Default: holm."""
    alpha: float | None = None
    """The two-sided significance level. Default: 0.05."""
    weight: Annotated[float | None, Parameter(alias="--omega")] = None
    """ω, the prior weight of stage 1 in the Bayesian design. Default: 0.5."""
    power: float | None = None
    """The power that you want. Default: 0.8."""
    width: float | None = None
    """The interval length that you want."""
    green_groups: int | None = None
    """Green means no worse than a standard design with this many groups. Default: 2."""
    yellow_groups: int | None = None
    """The same for yellow. Default: 3."""
    margin: float | None = None
    """The slack on both limits. Default: 0.05."""

    def keywords(self, reference_n: int | None = None) -> dict[str, Any]:
        within = given(within=assignments("within", self.within) or None)
        comparisons: list[Any] = [*(self.comparisons or ()), *(self.pair or ())]
        for kind, values in given(main=self.main, interaction=self.interaction, simple=self.simple).items():
            comparisons += [{kind: value, **within} for value in values]
        if within and not (self.main or self.interaction or self.simple):
            raise InputError("--within goes with --main, --interaction or --simple.")
        comparisons += [{"weights": contrast_weights(text)} for text in self.contrast or ()]
        light = given(
            green_groups=self.green_groups,
            yellow_groups=self.yellow_groups,
            margin=self.margin,
            reference_n=reference_n,
        )
        plain = {
            name: getattr(self, name) for name in ("control", "test", "adjust", "alpha", "weight", "power", "width")
        }
        return given(comparisons=comparisons or None, light=light or None, **plain)
