"""Blocks as a PDF. Typst receives them as JSON, so no text is ever read as markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from holdsup.report.blocks import LIGHT_COLOURS, Block, Plot, Tabular
from holdsup.report.plots import image


def to_pdf(title: str, blocks: Sequence[Block]) -> bytes:
    import matplotlib
    import typst

    parts = (part for block in blocks for part in (block.page_wide() if isinstance(block, Tabular) else [block]))
    report = {"title": title, "colours": LIGHT_COLOURS, "blocks": [_as_data(part) for part in parts]}
    template = Path(__file__).parent / "templates" / "report.typ"
    # matplotlib's own font is on every machine, and matches the plots.
    fonts = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    return typst.compile(str(template), font_paths=[str(fonts)], sys_inputs={"report": json.dumps(report)})


def _as_data(block: Block) -> dict[str, Any]:
    if isinstance(block, Plot):
        width, height = block.size
        svg = image(block, "svg").decode()
        return {"kind": "Plot", "caption": block.caption, "svg": svg, "width": width, "height": height}
    return {"kind": type(block).__name__, **asdict(block)}
