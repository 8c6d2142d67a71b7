"""A report is one list of blocks, which each format renders."""

from holdsup.report.blocks import Block, Bullets, Code, Heading, Light, Lights, Paragraph, Plot, Tabular
from holdsup.report.result import Columns, Result

__all__ = [
    "Block",
    "Bullets",
    "Code",
    "Columns",
    "Heading",
    "Light",
    "Lights",
    "Paragraph",
    "Plot",
    "Result",
    "Tabular",
]
