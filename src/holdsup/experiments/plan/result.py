"""The result of planning one experiment."""

from dataclasses import dataclass

from holdsup.experiments.plan import describe, verdict
from holdsup.experiments.plan.justification import facts, how_to_repeat, justification
from holdsup.experiments.plan.plots import plan_plots
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.plan.tables import tables
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Result
from holdsup.report.tabled import by_column
from holdsup.report.text import to_text
from holdsup.report.wording import counted
from holdsup.tables.settings import to_toml


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """How one experiment fares under each design."""

    evaluation: Evaluation

    @property
    def title(self) -> str:
        experiment = self.evaluation.experiment
        return (
            experiment.design.title or f"Plan for {len(experiment.n)} groups of {describe.span(experiment.n)} animals"
        )

    @property
    def lights(self) -> dict[str, str]:
        """The colour of each design that is possible."""
        return {design: self.evaluation.light(design).colour for design in self.evaluation.designs}

    @property
    def recommended(self) -> str:
        return verdict.recommended(self.evaluation)

    def design_file(self) -> str:
        """The text of a design file that gives this plan again."""
        return to_toml(self.evaluation.experiment.design.keys())

    def columns(self) -> Columns:
        return by_column(plan_rows(self.evaluation))

    def notes(self) -> list[str]:
        return verdict.cautions(self.evaluation)

    def finding(self) -> list[Block]:
        """The verdict, the lights, what they mean and what to change."""
        evaluation = self.evaluation
        return [
            Paragraph(verdict.headline(evaluation), "lead"),
            verdict.lights(evaluation),
            *(Paragraph(note, "note") for note in self.notes()),
            Heading("What this means", 2),
            Bullets(verdict.meaning(evaluation)),
            Heading("What to change", 2),
            Bullets(verdict.changes(evaluation)),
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
            f"Seed {experiment.design.seed}; {counted(evaluation.failed, 'failed repetition')}."
        )
        return [*tables(evaluation), Paragraph(small_print, "note")]

    def summary(self) -> str:
        return to_text([*self.finding(), *self.figures()])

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
