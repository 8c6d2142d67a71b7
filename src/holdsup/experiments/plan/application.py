"""The result of planning a whole application: several sub-experiments and their totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from holdsup.experiments.analysis.designs import LABELS
from holdsup.experiments.plan import describe, finding
from holdsup.experiments.plan.justification import facts, how_to_repeat, justification
from holdsup.experiments.plan.plots import estimates_plot, lights_plot, panels_of
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.plan.tables import tables
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.lights import COLOURS
from holdsup.experiments.simulation.verdict import chosen, verdict_on
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Result, Tabular
from holdsup.report.tabled import by_column
from holdsup.report.text import to_text
from holdsup.report.wording import ABSENT, counted, joined
from holdsup.tables.settings import to_toml

_UNJUDGED = "size not judged"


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

    @property
    def verdict(self) -> str | None:
        """The worst of the parts' verdicts. It is never green while the size of a part has not been judged."""
        worst = max((verdict_on(part, chosen(part)).colour for part in self.parts), key=COLOURS.index)
        return None if worst == "green" and not all(map(_is_judged, self.parts)) else worst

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
        return self._changed_limits() + self._cautions()

    def _changed_limits(self) -> list[str]:
        parts = enumerate(self.parts, 1)
        return [f"Part {at}: {text}" for at, part in parts for text in describe.changed_limits(part.experiment)]

    def _cautions(self) -> list[str]:
        unchosen = [str(number) for number, part in enumerate(self.parts, 1) if part.experiment.design.design is None]
        notes = [f"Part {at}: {note}" for at, part in enumerate(self.parts, 1) for note in finding.cautions(part)]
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
                finding.lights(part),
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
        ratings = [verdict_on(part, chosen(part)).colour if _is_judged(part) else _UNJUDGED for part in self.parts]
        counts = joined([f"{ratings.count(each)} {each}" for each in (*COLOURS[::-1], _UNJUDGED) if each in ratings])
        reserve = f", {self.animals - analysed:,} of them in reserve,"
        yield Paragraph(
            f"{(self.verdict or _UNJUDGED).capitalize()}: this application asks for "
            f"{counted(self.animals, 'animal')}{reserve if self.animals > analysed else ''} for "
            f"{counted(len(self.parts), 'sub-experiment')} ({counts}).",
            "lead",
        )
        yield from map(Paragraph, self._changed_limits())
        if concerns := [
            f"Part {number}. {' '.join(finding.headline(part, chosen(part))[: 1 + spare])}"
            for number, (part, rating) in enumerate(zip(self.parts, ratings, strict=True), 1)
            if (spare := finding.has_animals_to_spare(part, chosen(part))) or rating != "green"
        ]:
            yield Bullets(concerns)
        rows = [
            [
                f"{number}. {part.experiment.design.title}",
                LABELS[design],
                describe.sizes(part.experiment, design),
                finding.word(part, design) if _is_judged(part) else _UNJUDGED,
                finding.power(part, design) if part.effects else ABSENT,
                f"{part.experiment.animals(design):,}",
                f"{_with_reserves(part):,}",
            ]
            for number, part in enumerate(self.parts, 1)
            for design in [chosen(part)]
        ]
        rows.append(["Total", "", "", "", "", f"{analysed:,}", f"{self.animals:,}"])
        header = ["Sub-experiment", "Design", "Groups × n", "Verdict", "Power", "Analysed", "With reserves"]
        yield Tabular(header, rows, labels=4)
        by_species: Counter[str] = Counter()
        for part in self.parts:
            by_species[part.experiment.design.species or "not stated"] += _with_reserves(part)
        species = [[name, f"{count:,}"] for name, count in by_species.items()]
        yield Tabular(["Species", "With reserves"], species)
        yield from (Paragraph(note, "note") for note in self._cautions())


def _is_judged(part: Evaluation) -> bool:
    return verdict_on(part, chosen(part)).judges_size


def _with_reserves(part: Evaluation) -> int:
    return part.experiment.animals(chosen(part), part.experiment.design.dropout)
