"""Blocks as plain text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from holdsup.report.blocks import Block, Bullets, Code, Heading, Lights, Paragraph, Tabular
from holdsup.report.wording import printable

WIDTH = 100


def to_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_render, blocks)))


def _render(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{printable(text)}\n{('=' if level == 1 else '-') * min(len(text), WIDTH)}"
        case Paragraph(text):
            return _wrap(text)
        case Bullets(items):
            return "\n".join(_wrap(item, "- ") for item in items)
        case Code(text):
            return "\n".join(f"    {printable(line)}".rstrip() for line in text.splitlines())
        case Lights(items):
            return "\n".join(_aligned([[f"  {item.word.upper()}", item.label, item.detail] for item in items], 3))
        case Tabular(header, rows, caption, labels):
            lines = _aligned([header, *rows], labels)
            lines.insert(1, "-" * max(map(len, lines)))
            return "\n".join([_wrap(caption), *lines] if caption else lines)
    return ""


def _wrap(text: str, bullet: str = "") -> str:
    indent = " " * len(bullet)
    return textwrap.fill(
        printable(text), WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )


def _aligned(rows: Sequence[Sequence[str]], labels: int) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            printable(cell).ljust(width) if index < labels else printable(cell).rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
