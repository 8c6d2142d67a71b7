"""The result of planning a whole application: several sub-experiments and their totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from holdsup.experiments.analysis.designs import LABELS
from holdsup.experiments.plan import describe, verdict
from holdsup.experiments.plan.justification import chosen, facts, how_to_repeat, justification
from holdsup.experiments.plan.plots import estimates_plot, lights_plot, panels_of
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.plan.tables import tables
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.lights import COLOURS
from holdsup.report import Block, Columns, Heading, Paragraph, Result, Tabular
from holdsup.report.tabled import by_column
from holdsup.report.text import to_text
from holdsup.report.wording import ABSENT, counted, joined, percent
from holdsup.tables.settings import to_toml


@dataclass(frozen=True, eq=False, repr=False)
class Application(Result):
    """The sample-size justification of several sub-experiments, each under its chosen design."""

    name: str
    parts: Sequence[Evaluation]

    @property
    def title(self) -> str:
        return self.name

    @property
    def animals(self) -> int:
        """All animals to apply for, reserves included."""
        return sum(map(_with_reserves, self.parts))

    def design_file(self) -> str:
        """The text of a design file that gives this application again."""
        return to_toml(self._keys())

    def columns(self) -> Columns:
        return by_column(
            {"experiment": part.experiment.design.title, "chosen": row["design"] == chosen(part), **row}
            for part in self.parts
            for row in plan_rows(part)
        )

    def notes(self) -> list[str]:
        unchosen = [str(number) for number, part in enumerate(self.parts, 1) if part.experiment.design.design is None]
        notes = [f"Part {at}: {note}" for at, part in enumerate(self.parts, 1) for note in verdict.cautions(part)]
        if unchosen:
            notes.insert(0, f"No `design` is set for part {joined(unchosen)}, so the recommended one is counted.")
        return notes

    def summary(self) -> str:
        advice = f"Seed {self.parts[0].null.seed}. Save as .pdf, .docx, .html or .xlsx for each part's justification."
        return to_text([*self._overview(), Paragraph(advice, "note")])

    def blocks(self) -> list[Block]:
        blocks = list(self._overview())
        for number, part in enumerate(self.parts, 1):
            blocks += [
                Heading(f"{number}. {part.experiment.design.title}"),
                facts(part.experiment),
                *justification(part),
                Heading("The designs compared", 2),
                verdict.lights(part),
                replace(lights_plot(part), name=f"lights-{number}"),
                *tables(part),
                estimates_plot(panels_of(part), f"estimates-{number}"),
            ]
        return blocks + how_to_repeat(self._keys(), self.parts[0].null.seed)

    def _keys(self) -> dict[str, Any]:
        parts = [{k: v for k, v in part.experiment.design.keys().items() if k != "seed"} for part in self.parts]
        return {"title": self.name, "seed": self.parts[0].null.seed, "experiment": parts}

    def _overview(self) -> Iterator[Block]:
        analysed = sum(part.experiment.animals(chosen(part)) for part in self.parts)
        colours = Counter(part.light(chosen(part)).colour for part in self.parts)
        lights = joined([f"{colours[colour]} {colour}" for colour in COLOURS if colours[colour]])
        yield Paragraph(
            f"This application needs {counted(self.animals, 'animal')}, {self.animals - analysed:,} of them in "
            f"reserve, for {counted(len(self.parts), 'sub-experiment')}: {lights}.",
            "lead",
        )
        rows = [
            [
                f"{number}. {part.experiment.design.title}",
                LABELS[design],
                describe.sizes(part.experiment, design),
                part.light(design).word,
                percent(part.effects[0].figure(design, "power").value) if part.effects else ABSENT,
                f"{part.experiment.animals(design):,}",
                f"{_with_reserves(part):,}",
            ]
            for number, part in enumerate(self.parts, 1)
            for design in [chosen(part)]
        ]
        rows.append(["Total", "", "", "", "", f"{analysed:,}", f"{self.animals:,}"])
        yield Tabular(
            ["Sub-experiment", "Design", "Groups × n", "Light", "Power", "Analysed", "With reserves"], rows, labels=4
        )
        by_species: Counter[str] = Counter()
        for part in self.parts:
            by_species[part.experiment.design.species or "not stated"] += _with_reserves(part)
        species = [[name, f"{count:,}"] for name, count in by_species.items()]
        yield Tabular(["Species", "With reserves"], species)
        yield from (Paragraph(note, "note") for note in self.notes())


def _with_reserves(part: Evaluation) -> int:
    return part.experiment.animals(chosen(part), part.experiment.design.dropout)
