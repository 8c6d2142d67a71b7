"""What is the effect after both stages?"""

import re
from collections.abc import Mapping
from functools import partial

from holdsup.errors import InputError, between, choice, listing, suggestion
from holdsup.experiments.analysis.family import TESTS, FamilyAnalysis
from holdsup.experiments.confirm.result import Confirmation
from holdsup.mentions import Option
from holdsup.model.contrasts import GroupLayout
from holdsup.tables import Source
from holdsup.tables.cells import label
from holdsup.tables.groups import Groups, Measured, read_groups

_STAGE = re.compile(r"(?:stage|s)?[ _-]*([12])(?:[.,]0+)?", re.I)


def confirm(
    data: Source,
    second: Source | None = None,
    *,
    control: str | None = None,
    weight: float = 0.5,
    test: str = "welch",
    alpha: float = 0.05,
    cluster: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    second_sheet: str | int | None = None,
    decimal: str | None = None,
) -> Confirmation:
    """Estimate an effect that stage 1 picked out and stage 2 repeated. The effect is the other group minus the control.

    Parameters
    ----------
    data : path, frame or mapping
        Columns `stage`, `group` and `value`, or `stage`, `group`, `mean`, `sd` (or `sem`) and `n`. If stage 2 is
        given apart, this is stage 1, in any form that `compare` reads.
    second : path, frame or mapping, optional
        Stage 2, with its two groups.
    control : str
        Which of the two repeated groups is the control.
    weight : float
        ω, the prior weight of stage 1. Choose it before seeing stage 2.
    test : {"welch", "pooled"}
        For the three classical designs. Stage 1 alone is pooled over all its groups, as in `compare`.
    alpha : float
        Intervals have level 1 − alpha.
    cluster, layout, columns, sheet, second_sheet, decimal
        As in `compare`. `second_sheet` alone reads stage 2 from another sheet of the same workbook.

    References
    ----------
    Zocholl, Solveen and Schmid (2026), Biometrical Journal, doi:10.1002/bimj.70116.

    Examples
    --------
    >>> stages = {"stage": [1, 1, 2, 2], "group": ["sham", "drug"] * 2, "mean": [10, 12, 10, 11], "sd": [1] * 4}
    >>> print(f"{confirm(stages | {'n': [8] * 4}, control='sham').posterior.mean:.2f}")
    1.03
    """
    between("weight", weight, 0, 1, ends=True)
    between("alpha", alpha, 1e-6, 0.5, ends=True)
    test = choice("test", test, TESTS)
    read = partial(read_groups, by_stage=True, cluster=cluster, layout=layout, columns=columns, decimal=decimal)
    tables = [read(data, sheet=sheet)]
    if second is not None or second_sheet is not None:
        tables.append(read(data if second is None else second, sheet=second_sheet))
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
    family, _ = GroupLayout(list(screened)).family([pair], None)
    notes = [note for table in tables for note in table.notes()]
    analysis = FamilyAnalysis(family, test, alpha=alpha, weight=weight)
    return Confirmation(screened, {name: repeated[name] for name in pair}, notes, analysis)


def _stages(tables: list[Groups]) -> tuple[dict[str, Measured], dict[str, Measured]]:
    stages: dict[str, dict[str, Measured]] = {}
    for position, table in enumerate(tables, 1):
        for name, groups in table.stages.items():
            stage = _STAGE.fullmatch(name or (str(position) if len(tables) > 1 else ""))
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
