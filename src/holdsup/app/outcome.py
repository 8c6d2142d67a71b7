"""A result as the page shows it, and the files that it offers."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from urllib.parse import quote

from markupsafe import Markup

from holdsup.app.call import Call
from holdsup.app.rendering import render
from holdsup.experiments.analysis.designs import LABELS
from holdsup.experiments.plan.describe import procedure
from holdsup.experiments.plan.result import Plan
from holdsup.experiments.search.result import SearchResult
from holdsup.report import Block, Lights, Plot, Result
from holdsup.report.html import fragment
from holdsup.report.plots import image
from holdsup.report.tabled import Tabled
from holdsup.translation.simulate.result import Simulation

_REPORTS = {"pdf": "PDF", "docx": "Word", "html": "HTML"}
_TABLES = {"csv": "CSV", "xlsx": "Excel", "json": "JSON"}


class Outcome:
    """Files are made only when asked for, at `address` followed by their name."""

    def __init__(self, call: Call, result: Result, address: str) -> None:
        self.files: dict[str, Callable[[], bytes]] = {}
        self._call, self._result, self._address = call, result, address
        self._finding = result.finding() if isinstance(result, Plan | SearchResult) else result.blocks()

    def finding(self) -> str:
        """What is shown at once."""
        blocks = self._finding
        if not isinstance(self._result, Plan):
            return self._html(blocks)
        evaluation = self._result.evaluation
        designs = {LABELS[design]: procedure(evaluation.experiment, design) for design in evaluation.designs}
        cut = 1 + next(index for index, each in enumerate(blocks) if isinstance(each, Lights))
        return "".join([self._html(blocks[:cut]), render("designs.html", designs=designs), self._html(blocks[cut:])])

    def details(self) -> str:
        """What follows a plan's lights: the plots, and then the rest of its report."""
        if not isinstance(self._result, Plan):
            return ""
        rest = self._result.blocks()[len(self._finding) :]
        return self._html(sorted(rest, key=lambda block: not isinstance(block, Plot)))

    def downloads(self) -> str:
        result, name, settings = self._result, self._call.form.tool.name, self._call.form.tool.settings

        def formats(labels: dict[str, str]) -> dict[str, str]:
            return {
                labels[suffix]: self._offer(f"{name}.{suffix}", partial(result.render, suffix)) for suffix in labels
            }

        inputs = {file.name: self._offer(file.name, partial(bytes, file.content)) for file in self._call.inputs}
        saved = inputs.get(settings.name) if settings else None
        adopted = None
        if isinstance(result, SearchResult) and result.best:
            saved = self._offer("smallest-design.toml", lambda: result.design_file().encode())
            # One part must not replace the whole application in the form.
            adopted = None if "part" in self._call.options else saved
        if isinstance(result, Simulation) and not saved:
            adopted = saved = self._offer("estimated-scenario.toml", lambda: result.scenario.to_toml().encode())
        tables = {
            label: self._offer(f"{name}-{label}.csv", partial(_as_csv, table))
            for label, table in _further_tables(result).items()
        }
        return render(
            "downloads.html",
            groups={"Report": formats(_REPORTS), "Table": formats(_TABLES)},
            tables=tables,
            inputs=inputs,
            saved=saved,
            adopted=adopted,
            settings=settings,
            command=self._call.command,
        )

    def _offer(self, name: str, make: Callable[[], bytes]) -> str:
        # An upload may have the name of one of our own files.
        place = f"{len(self.files)}/{name}"
        self.files[place] = make
        return f"{self._address}/{quote(place)}"

    def _html(self, blocks: Sequence[Block]) -> str:
        """The browser fetches each plot apart, so that the words never wait for one."""
        pieces: list[str] = []
        for _, run in groupby(blocks, key=lambda block: isinstance(block, Plot)):
            alike = list(run)
            pieces += [self._figure(block) for block in alike if isinstance(block, Plot)] or [fragment(alike)]
        return "".join(pieces)

    def _figure(self, plot: Plot) -> Markup:
        stem = f"{self._call.form.tool.name}-{plot.name}"
        links = {suffix: self._offer(f"{stem}.{suffix}", partial(image, plot, suffix)) for suffix in ("svg", "png")}
        return render("figure.html", plot=plot, **links)


def _as_csv(table: Callable[[], Result]) -> bytes:
    return table().render("csv")


def _further_tables(result: Result) -> dict[str, Callable[[], Result]]:
    if not isinstance(result, Tabled):
        return {}
    return {name: partial(result.table, name) for name in list(result.tables())[1:]}
