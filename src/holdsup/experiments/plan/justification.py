"""The sample-size justification that goes into an application."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from holdsup import __version__
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.plan import describe, finding
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.verdict import chosen, verdict_on
from holdsup.experiments.spec.experiment import Experiment
from holdsup.experiments.spec.stages import with_reserve
from holdsup.mentions import Command
from holdsup.report import Block, Bullets, Code, Heading, Paragraph, Tabular
from holdsup.report.wording import counted, joined, percent
from holdsup.tables.settings import to_toml

_FACTS = {
    "species": "Species",
    "endpoint": "Primary endpoint",
    "goal": "Goal",
    "effect_source": "Source of the effect size",
    "randomisation": "Randomisation",
    "blinding": "Blinding",
}


def facts(experiment: Experiment) -> Bullets:
    return Bullets([f"{label}: {getattr(experiment.design, key) or 'not stated'}" for key, label in _FACTS.items()])


def justification(evaluation: Evaluation) -> Iterator[Block]:
    experiment, design = evaluation.experiment, chosen(evaluation)
    if experiment.design.design is None:
        yield Paragraph(
            f"No design was chosen, so this describes the recommended one: {DESIGNS[design].in_sentence}.", "note"
        )
    yield Paragraph(f"Verdict on this design. {' '.join(finding.headline(evaluation, design))}")
    yield _animals(experiment, design)
    yield Paragraph(_methods(evaluation, design))
    if DESIGNS[design].is_staged:
        yield Paragraph(describe.how_to_confirm(experiment, design), "note")
    yield Heading("Assumptions", 2)
    yield Bullets(describe.assumptions(experiment))


def how_to_repeat(keys: Mapping[str, Any], seed: int) -> list[Block]:
    return [
        Heading("How to repeat this"),
        Paragraph(
            f"Computed with holdsup {__version__} and seed {seed}. Save the text below as design.toml and give it to "
            f"{Command('plan')}. The justification covers item 2 (sample size) of the ARRIVE 2.0 guidelines; "
            "it does not claim to conform to any authority's form. Method: Zocholl, Solveen and Schmid (2026), "
            "doi:10.1002/bimj.70116."
        ),
        Code(to_toml(keys)),
    ]


def _animals(experiment: Experiment, design: str) -> Tabular:
    dropout, stages = experiment.design.dropout, experiment.stages
    stage, sizes = ("Stage 1", stages.n1) if DESIGNS[design].is_staged else ("One stage", experiment.n)
    batches = []
    for n, groups in Counter(sizes.tolist()).items():
        names = [name for name, size in zip(experiment.names, sizes, strict=True) if size == n]
        batches.append((f"{stage}: {'all groups' if groups == len(sizes) else joined(names)}", groups, n))
    if DESIGNS[design].is_staged:
        width, n2 = max(stages.n2.items(), key=lambda each: each[0] * with_reserve(each[1], dropout))
        batches.append((f"Stage 2: the winner's groups{', at most' if len(stages.n2) > 1 else ''}", width, n2))
    rows = [
        [label, *(f"{count:,}" for count in (groups, n, full - n, groups * n, groups * full))]
        for label, groups, n in batches
        for full in [with_reserve(n, dropout)]
    ]
    rows.append(["Total", "", "", "", f"{experiment.animals(design):,}", f"{experiment.animals(design, dropout):,}"])
    header = ["", "Groups", "Per group", "Reserve per group", "Analysed", "With reserves"]
    return Tabular(header, rows, "Animals per group and stage.")


def _methods(evaluation: Evaluation, design: str) -> str:
    experiment, light = evaluation.experiment, evaluation.light(design)
    settings = experiment.design
    reserve = experiment.animals(design, settings.dropout) - experiment.animals(design)
    reserves = f", and {reserve:,} more in reserve for an expected dropout of {percent(settings.dropout)}"
    sentences = [
        f"We will {describe.procedure(experiment, design)}.",
        f"This takes {counted(experiment.animals(design), 'animal')}{reserves if reserve else ''}.",
        describe.unit(experiment),
        f"The sample size was assessed in advance by simulating the whole experiment {evaluation.null.reps:,} times, "
        f"with its {counted(len(experiment.family), 'comparison')} and an outcome that is "
        f"{describe.outcome(experiment)}.",
        f"If no group differs, the reported effect has {light.error.value:.2f} times the squared error of "
        f"{describe.yardstick(experiment)}. That check is {light.word} (green is up to {light.green_limit.value:.2f}).",
        f"An effect is declared by {describe.power_test(experiment, design, evaluation.pool_critical.value)}; this "
        f"declares a false one in {percent(evaluation.null_rate(design).value, 1)} of experiments.",
    ]
    for outcome in evaluation.effects:
        power, coverage = finding.power(evaluation, design, outcome), percent(outcome.figure(design, "coverage").value)
        sentences.append(
            f"With {describe.effect(experiment, outcome.scenario)}, the power is {power}, and the "
            f"{describe.level(experiment)} interval covers the true value in {coverage} of experiments."
        )
    if not evaluation.effects:
        unjudged = "" if verdict_on(evaluation, design).judges_size else ", and the size has not been judged"
        sentences.append(f"No effect size was assumed, so no power is claimed{unjudged}.")
    elif settings.effect_source:
        sentences.append(f"Source of the effect size: {settings.effect_source.rstrip('.')}.")
    return " ".join(sentences)
