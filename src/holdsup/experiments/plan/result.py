"""The result of planning one experiment."""

from dataclasses import dataclass

from holdsup.experiments.plan import describe, finding
from holdsup.experiments.plan.justification import facts, how_to_repeat, justification
from holdsup.experiments.plan.plots import plan_plots
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.plan.tables import by_adjustment, tables
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.verdict import described, recommended, verdict_on
from holdsup.mentions import Option
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Result
from holdsup.report.tabled import by_column
from holdsup.report.text import to_text
from holdsup.report.wording import counted
from holdsup.tables.settings import to_toml


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """How one experiment fares under each design. With `details`, its text holds the tables too."""

    evaluation: Evaluation
    details: bool = False

    @property
    def title(self) -> str:
        experiment = self.evaluation.experiment
        return (
            experiment.design.title or f"Plan for {len(experiment.n)} groups of {describe.span(experiment.n)} animals"
        )

    @property
    def verdict(self) -> str | None:
        """The colour of the design as it was described, or None if its size has not been judged."""
        verdict = verdict_on(self.evaluation, described(self.evaluation))
        return verdict.colour if verdict.judges_size else None

    @property
    def lights(self) -> dict[str, str]:
        """The selection light of each design that is possible."""
        return {design: self.evaluation.light(design).colour for design in self.evaluation.designs}

    @property
    def recommended(self) -> str:
        return recommended(self.evaluation)

    def design_file(self) -> str:
        """The text of a design file that gives this plan again."""
        return to_toml(self.evaluation.experiment.design.keys())

    def columns(self) -> Columns:
        return by_column(plan_rows(self.evaluation))

    def notes(self) -> list[str]:
        return [*describe.changed_limits(self.evaluation.experiment), *finding.cautions(self.evaluation)]

    def finding(self) -> list[Block]:
        """The verdict, each design's, and what to change."""
        evaluation = self.evaluation
        return [
            Paragraph(" ".join(finding.headline(evaluation, described(evaluation))), "lead"),
            *map(Paragraph, describe.changed_limits(evaluation.experiment)),
            finding.lights(evaluation),
            *map(Paragraph, finding.remarks(evaluation)),
            *(Paragraph(note, "note") for note in finding.cautions(evaluation, with_impossible=False)),
            Heading("What to change", 2),
            Bullets(finding.changes(evaluation)),
        ]

    def figures(self) -> list[Block]:
        """The tables behind the finding."""
        evaluation, experiment = self.evaluation, self.evaluation.experiment
        tests = (
            f"{design}, {describe.power_test(experiment, design, evaluation.pool_critical.value)}"
            for design in evaluation.designs
        )
        small_print = (
            f"{' '.join(describe.assumptions(experiment))} An effect is declared by: {'; '.join(tests)}. "
            f"The error is relative to {describe.yardstick(experiment)}. "
            f"Seed {experiment.design.seed}; {counted(evaluation.failed, 'failed repetition')}."
        )
        return [*tables(evaluation), Paragraph(small_print, "note")]

    def summary(self) -> str:
        if self.details:
            return to_text([*self.finding(), *self.figures()])
        settings = self.evaluation.experiment.design
        adjustments = [by_adjustment(self.evaluation)] if len(settings.adjust) > 1 or "all" in settings.adjust else []
        more = f"Seed {settings.seed}. {Option('details', True)} adds the tables, and a saved report has everything."
        return to_text([*self.finding(), *adjustments, Paragraph(more, "note")])

    def blocks(self) -> list[Block]:
        experiment = self.evaluation.experiment
        lights, *other_plots = plan_plots(self.evaluation)
        return [
            *self.finding(),
            lights,
            Heading("Sample-size justification"),
            facts(experiment),
            *justification(self.evaluation),
            Heading("The figures behind it"),
            *self.figures(),
            *other_plots,
            *how_to_repeat(experiment.design.keys(), experiment.design.seed),
        ]
