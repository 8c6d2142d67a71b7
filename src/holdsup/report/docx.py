"""Blocks as a Word document."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from holdsup.report.blocks import LIGHT_COLOURS, Block, Bullets, Code, Heading, Lights, Paragraph, Plot, Tabular
from holdsup.report.plots import image
from holdsup.report.wording import printable

_TEXT_WIDTH_CM = 17.0
_CELL_MARGINS_CM = 0.45
# The width of a bold character for each point of type size.
_CHARACTER_CM = 0.022


def to_docx(title: str, blocks: Sequence[Block]) -> bytes:
    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    document.styles["Normal"].font.name = "Arial"
    document.styles["Normal"].font.size = Pt(10)
    document.core_properties.title = printable(title)[:255]
    document.core_properties.author = document.core_properties.comments = ""
    document.add_heading(printable(title), 0)
    for block in blocks:
        _add(document, block)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _add(document: Any, block: Block) -> None:
    match block:
        case Heading(text, level):
            document.add_heading(printable(text), level)
        case Paragraph(text, tone):
            _write(document.add_paragraph(), text, {"lead": 11.5, "plain": 10, "note": 8.5}[tone])
        case Bullets(items):
            for item in items:
                document.add_paragraph(printable(item), style="List Bullet")
        case Code(text):
            font = document.add_paragraph().add_run("\n".join(map(printable, text.splitlines()))).font
            font.name, font.size = "Consolas", Pt(8.5)
        case Lights(items):
            table = document.add_table(2, len(items), style="Table Grid")
            for light, top, below in zip(items, table.row_cells(0), table.row_cells(1), strict=True):
                _write(top.paragraphs[0], light.word.upper(), 11, bold=True).keep_with_next = True
                shading = {qn("w:val"): "clear", qn("w:fill"): LIGHT_COLOURS[light.colour][1:]}
                top._tc.get_or_add_tcPr().append(OxmlElement("w:shd", shading))
                _write(below.paragraphs[0], light.label, 10, bold=True)
                _write(below.add_paragraph(), light.detail, 9)
            document.add_paragraph()
        case Tabular():
            for part in block.page_wide():
                _add_table(document, part)
        case Plot(_, caption, _, (width, height)):
            centimetres = min(2.3 * width, _TEXT_WIDTH_CM, 22 * width / height)
            document.add_picture(io.BytesIO(image(block, "png")), width=Cm(centimetres))
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            document.add_paragraph(printable(caption), style="Caption")


def _write(paragraph: Any, text: str, points: float, *, bold: bool = False) -> Any:
    font = paragraph.add_run(printable(text)).font
    font.size, font.bold = Pt(points), bold
    return paragraph.paragraph_format


def _add_table(document: Any, block: Tabular) -> None:
    if block.caption:
        document.add_paragraph(printable(block.caption), style="Caption").paragraph_format.keep_with_next = True
    points, widths = _fitted(block)
    table = document.add_table(0, len(widths), style="Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for number, texts in enumerate([block.header, *block.rows]):
        row = table.add_row()
        if number == 0:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for index, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            layout = _write(cell.paragraphs[0], text, points, bold=number == 0)
            layout.alignment = WD_ALIGN_PARAGRAPH.LEFT if index < block.labels else WD_ALIGN_PARAGRAPH.RIGHT
            layout.keep_with_next = number < len(block.rows) <= 16
    document.add_paragraph()


def _fitted(block: Tabular) -> tuple[float, list[Cm]]:
    """The largest type, and column widths, with which only labels and headers wrap, and those between words."""
    columns = list(zip(block.header, *block.rows, strict=True))
    whole = np.array([max(map(len, column)) for column in columns])
    least = np.array(block.narrowest())
    room = _TEXT_WIDTH_CM - _CELL_MARGINS_CM * len(columns)
    points = float(np.clip(np.floor(2 * room / (_CHARACTER_CM * (least + whole).sum() / 2)) / 2, 6.5, 9))
    spare = np.clip((room / (_CHARACTER_CM * points) - least.sum()) / max((whole - least).sum(), 1), 0, 1)
    characters = least + spare * np.maximum(whole - least, 0)
    return points, [Cm(_CELL_MARGINS_CM + c * min(_CHARACTER_CM * points, room / characters.sum())) for c in characters]
