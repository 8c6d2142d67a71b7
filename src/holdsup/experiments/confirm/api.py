"""What is the effect after both stages?"""

from holdsup.errors import InputError, between, choice, listing, suggestion
from holdsup.experiments.analysis.family import TESTS, FamilyAnalysis
from holdsup.experiments.confirm.options import ConfirmOptions
from holdsup.experiments.confirm.result import Confirmation
from holdsup.experiments.options import ReadingGroups
from holdsup.mentions import Option
from holdsup.model.contrasts import GroupLayout
from holdsup.options import command
from holdsup.tables.cells import label
from holdsup.tables.groups import STAGE, Groups, Measured, read_groups


@command(ConfirmOptions)
def confirm(options: ConfirmOptions) -> Confirmation:
    """Estimate an effect that stage 1 picked out and stage 2 repeated. The effect is the other group minus the control.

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
    test, control = choice("test", options.test, TESTS), options.control
    reading = options.keywords(ReadingGroups)
    tables = [read_groups(options.data, by_stage=True, **reading)]
    if options.second is not None or options.second_sheet is not None:
        second = options.data if options.second is None else options.second
        reading["sheet"] = options.second_sheet
        tables.append(read_groups(second, by_stage=True, **reading))
    screened, repeated = _stages(tables)

    if len(repeated) != 2:
        raise InputError(f"Stage 2 must hold the two repeated groups, but it has {listing(repeated)}. Keep two.")
    if control is None or label(control) not in repeated:
        found = f"Stage 2 has no group {control!r}." if control else f"Name the control with {Option('control')}."
        raise InputError(f"{found} {suggestion(label(control), repeated)}", "control")
    pair = sorted(repeated, key=lambda name: name != label(control))
    for name in pair:
        if name not in screened:
            raise InputError(f"Stage 1 has no group {name!r}, which stage 2 repeats. {suggestion(name, screened)}")
    # Typed summaries are often round numbers for trying things out.
    if len(tables) > 1 or tables[0].usage.origin or len(repeated[pair[0]].values):
        _refuse_the_same_animals([(screened[name], repeated[name]) for name in pair])
    family, _ = GroupLayout(list(screened)).family([pair], None)
    analysis = FamilyAnalysis(family, test, alpha=alpha, weight=weight)
    return Confirmation(screened, {name: repeated[name] for name in pair}, tables, analysis)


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
