"""What is the effect after both stages?"""

import numpy as np

from holdsup.errors import InputError, between, choice, listing, suggestion
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.analysis.measured import analysis_of
from holdsup.experiments.confirm.options import ConfirmOptions
from holdsup.experiments.confirm.result import Confirmation
from holdsup.experiments.options import DESIGNS, POOLING, ReadingGroups
from holdsup.mentions import Option
from holdsup.options import command
from holdsup.stats.experiments.samples import Sample
from holdsup.tables.cells import label
from holdsup.tables.groups import STAGE, Groups, Measured, read_groups


@command(ConfirmOptions)
def confirm(options: ConfirmOptions) -> Confirmation:
    """Estimate and test an effect that stage 1 picked out and stage 2 repeated, by the design that was planned.

    References
    ----------
    Zocholl, Solveen and Schmid (2026), Biometrical Journal, doi:10.1002/bimj.70116.

    Examples
    --------
    >>> stages = {"stage": [1, 1, 2, 2], "group": ["sham", "drug"] * 2, "mean": [10, 12, 10, 11], "sd": [1] * 4}
    >>> print(f"{confirm(stages | {'n': [8] * 4}, control='sham').posterior.mean:.2f}")
    1.03
    """
    weight = between("weight", options.weight, 0, 1, ends=True)
    alpha = between("alpha", options.alpha, 1e-6, 0.5, ends=True)
    design, control = options.design and choice("design", options.design, DESIGNS), options.control
    by_stage = choice("pooling", options.pooling, POOLING.choices) == "blocked"
    reading = options.keywords(ReadingGroups)
    tables = [read_groups(options.data, by_stage=True, **reading)]
    if options.second is not None or options.second_sheet is not None:
        second = options.data if options.second is None else options.second
        reading["sheet"] = options.second_sheet
        tables.append(read_groups(second, by_stage=True, **reading))
    screened, repeated = _stages(tables)

    if not options.comparisons and (control is None or label(control) not in repeated):
        found = f"Stage 2 has no group {control!r}." if control else f"Name the control with {Option('control')}."
        other = f"If the winner was picked otherwise, say among what with {Option('comparisons')}."
        raise InputError(f"{found} {suggestion(label(control), repeated)} {other}", "control")
    for name in repeated:
        if name not in screened:
            raise InputError(f"Stage 1 has no group {name!r}, which stage 2 repeats. {suggestion(name, screened)}")
    analysis, contrasts = analysis_of(
        list(screened), options.comparisons, control, options.benefit, options.test,
        alpha=alpha, weight=weight, by_stage=by_stage,
    )  # fmt: skip
    repeats, groups = _repeated_contrast(analysis, screened, set(repeated))
    # Typed summaries are often round numbers for trying things out.
    if len(tables) > 1 or tables[0].usage.origin or len(repeated[groups[0]].values):
        _refuse_the_same_animals([(screened[name], repeated[name]) for name in groups])
    return Confirmation(
        screened, {name: repeated[name] for name in groups}, tables, analysis, contrasts, repeats, design
    )


def _repeated_contrast(
    analysis: FamilyAnalysis, screened: dict[str, Measured], repeated: set[str]
) -> tuple[int, list[str]]:
    """Of the contrasts that use just the repeated groups, the strongest in stage 1, with its groups."""
    family, names = analysis.family, list(screened)
    with np.errstate(all="ignore"):
        ranking = analysis.ranking(Sample.single(screened.values()))
    for contrast in ranking.tolist():
        groups = [names[group] for group in family.members[: family.widths[contrast], contrast]]
        if set(groups) == repeated:
            return contrast, groups
    raise InputError(
        f"Stage 2 must hold the groups of one comparison, but it has {listing(sorted(repeated))}. Keep the two "
        f"repeated groups, or give the contrasts that you planned with {Option('comparisons')}."
    )


def _refuse_the_same_animals(groups: list[tuple[Measured, Measured]]) -> None:
    """Scores can recur by chance, so values that hardly vary must agree in number too."""
    are_same = all(first.n == second.n and second.repeats(first) for first, second in groups)
    are_varied = sum(len(set(first.values.tolist())) for first, _ in groups) > 5
    has_fractions = any((first.values % 1).any() for first, _ in groups)
    are_nested = all(second.repeats(first) or first.repeats(second) for first, second in groups)
    if (are_same and any(first.squares for first, _ in groups)) or (are_nested and are_varied and has_fractions):
        raise InputError(
            "Stage 2 repeats the values of stage 1, so the same animals would count twice. Give only the new "
            "animals as stage 2.",
            "second",
        )


def _stages(tables: list[Groups]) -> tuple[dict[str, Measured], dict[str, Measured]]:
    stages: dict[str, dict[str, Measured]] = {}
    for position, table in enumerate(tables, 1):
        for name, groups in table.stages.items():
            stage = STAGE.fullmatch(name or (str(position) if len(tables) > 1 else ""))
            if stage is None:
                found = f"the stage {name!r}" if name else "no column 'stage'"
                raise InputError(f"{table.usage.source} has {found}. Number the stages 1 and 2, or give two files.")
            if stage[1] in stages:
                raise InputError(
                    f"{table.usage.source} gives stage {stage[1]} a second time, as {name!r}. Give it once."
                )
            stages[stage[1]] = groups
    for stage_number in "12":
        if stage_number not in stages:
            raise InputError(
                f"{tables[-1].usage.source} has no values for stage {stage_number}. Both stages are needed."
            )
    return stages["1"], stages["2"]
