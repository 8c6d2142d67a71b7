"""Blocks as HTML that loads nothing from elsewhere."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from typing import Any

from holdsup.report.blocks import LIGHT_COLOURS, Block, Plot
from holdsup.report.plots import image


def to_html(title: str, blocks: Sequence[Block]) -> str:
    """A whole page."""
    return str(_templates().get_template("page.html").render(title=title, blocks=blocks))


def fragment(blocks: Sequence[Block]) -> str:
    """The blocks alone, for a page that includes `stylesheet()`."""
    return str(_templates().get_template("blocks.html").render(blocks=blocks))


def stylesheet() -> str:
    return str(_templates().get_template("report.css").render())


def _data_address(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{b64encode(image(plot, 'svg')).decode()}"


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("holdsup.report"), autoescape=True, trim_blocks=True)
    environment.globals |= {"colours": LIGHT_COLOURS}
    environment.filters |= {"data_address": _data_address, "kind": lambda block: type(block).__name__}
    return environment
