"""A workbook with the report on one sheet and the unrounded table on another."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import xlsxwriter

from holdsup.errors import InputError
from holdsup.report.blocks import LIGHT_COLOURS, Block, Bullets, Code, Heading, Lights, Paragraph, Plot, Tabular
from holdsup.report.plots import image
from holdsup.report.records import Columns, plain_rows

MAX_ROWS = 1_048_575
_LINE_POINTS = 15
_FIRST_WIDTH, _OTHER_WIDTH, _TEXT_COLUMNS = 42, 20, 5
_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}


def to_xlsx(title: str, blocks: Sequence[Block], columns: Columns) -> bytes:
    if max(map(len, columns.values()), default=0) > MAX_ROWS:
        raise InputError(f"A worksheet holds at most {MAX_ROWS:,} rows. Save this result as CSV.")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, _OPTIONS) as book:
        report = _ReportSheet(book)
        report.text(title, bold=True, font_size=16)
        for block in blocks:
            report.row += 1
            report.add(block)
        table = _add_sheet(book, "Results")
        table.write_row(0, 0, list(columns), book.add_format({"bold": True}))
        for index, name in enumerate(columns):
            table.set_column(index, index, max(len(name) + 2, 13))
        for number, row in enumerate(plain_rows(columns), 1):
            table.write_row(number, 0, row)
        table.freeze_panes(1, 0)
    return buffer.getvalue()


def _add_sheet(book: Any, name: str) -> Any:
    sheet = book.add_worksheet(name)
    # Even with formulas switched off, the library reads {=...} as one.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
    return sheet


class _ReportSheet:
    def __init__(self, book: Any) -> None:
        self.book, self.sheet, self.row = book, _add_sheet(book, "Report"), 0
        self.sheet.set_column(0, 0, _FIRST_WIDTH)
        self.sheet.set_column(1, 30, _OTHER_WIDTH)
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)

    def add(self, block: Block) -> None:
        match block:
            case Heading(text, level):
                self.text(text, bold=True, font_size=15 - level)
            case Paragraph(text, tone):
                self.text(text, bold=tone == "lead")
            case Bullets(items):
                for item in items:
                    self.text(f"• {item}")
            case Code(text):
                for line in text.splitlines():
                    self.text(line, font_name="Consolas", font_size=10)
            case Lights(items):
                for light in items:
                    colour = self.book.add_format({"bold": True, "bg_color": LIGHT_COLOURS[light.colour]})
                    self.sheet.write_row(self.row, 0, [light.label, "", light.detail])
                    self.sheet.write(self.row, 1, light.word.upper(), colour)
                    self.row += 1
            case Tabular(header, rows, caption, labels):
                if caption:
                    self.text(caption, italic=True)
                self._cells([header], labels, bold=True, bottom=1)
                self._cells(rows, labels)
            case Plot(_, caption, _, (_, height)):
                picture = {"image_data": io.BytesIO(image(block, "png")), "description": caption}
                self.sheet.insert_image(self.row, 0, "plot.png", picture)
                self.row += math.ceil(height * 72 / _LINE_POINTS) + 1
                self.text(caption, italic=True)

    def text(self, text: str, **style: Any) -> None:
        look = self.book.add_format({"text_wrap": True, "valign": "top", **style})
        self.sheet.merge_range(self.row, 0, self.row, _TEXT_COLUMNS - 1, "", look)
        self.sheet.write(self.row, 0, text, look)
        # Excel does not fit the height of merged cells by itself.
        scale = style.get("font_size", 11) / 11
        lines = math.ceil(len(text) * scale / (_FIRST_WIDTH + (_TEXT_COLUMNS - 1) * _OTHER_WIDTH)) or 1
        self.sheet.set_row(self.row, lines * _LINE_POINTS * scale)
        self.row += 1

    def _cells(self, rows: Sequence[Sequence[str]], labels: int, **style: Any) -> None:
        left, right = (self.book.add_format({"align": side, "text_wrap": True, **style}) for side in ("left", "right"))
        for row in rows:
            self.sheet.write_row(self.row, 0, row[:labels], left)
            self.sheet.write_row(self.row, labels, row[labels:], right)
            widths = [_FIRST_WIDTH] + [_OTHER_WIDTH] * len(row)
            lines = max(len(textwrap.wrap(cell, width)) for cell, width in zip(row, widths, strict=False))
            self.sheet.set_row(self.row, max(lines, 1) * _LINE_POINTS)
            self.row += 1
