"""The start of a visitor's table as it was read, and the role of each column."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from holdsup.app.declaration import Roles
from holdsup.app.form import Form
from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.model.formula import Variable
from holdsup.tables import Table, read_table, sheet_names
from holdsup.tables.groups import read_groups

ASSIGNED = "column:"
_ROWS = 4
_MOST_OFFERED = 300
_MOST_ROWS_GROUPED = 5_000


@dataclass(frozen=True)
class Preview:
    """`assigned` holds the visitor's own choices, as (role, column). `table` is None if nothing could be read."""

    table: Table | None = None
    assigned: list[tuple[str, str]] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def columns(self) -> dict[str, str]:
        """The library's `columns` keyword."""
        chosen: dict[str, str] = {}
        for role, name in self.assigned:
            if chosen.setdefault(role, name) != name:
                raise InputError(f"Both {chosen[role]!r} and {name!r} are set to {role}. Choose one.", "columns")
        return chosen

    def first_cells(self) -> list[list[str]]:
        """The first cells of each column."""
        if self.table is None:
            return []
        start = self.table.start(_ROWS)
        return [start.labels(index) for index in range(min(len(start.columns), _MOST_OFFERED))]

    def offers(self) -> Mapping[str, list[str]]:
        """What the menus that depend on the table can offer."""
        table = self.table
        names = [name for name in table.names if name] if table else []
        free = [name for index, name in enumerate(table.names) if index not in table.roles.values()] if table else []
        groups = self.groups or (table.labels("group") if table and "group" in table.roles else free)
        terms = [str(Variable(name)) for name in free if name]
        terms += [role for role in ("se_o", "estimate_o", "se") if table and role in table.roles]
        lists = {"columns": names, "groups": groups, "terms": terms, "sheets": self.sheets}
        return {name: list(filter(None, dict.fromkeys(items)))[:_MOST_OFFERED] for name, items in lists.items()}


def preview(form: Form, roles: Roles) -> Preview:
    """As much as can be shown. What is wrong with a table is for the tool itself to say."""
    source = next((each for each in form.fields if each.kind.widget == "table"), None)
    shown = Preview()
    with suppress(InputError):
        file = source and form.value(source)
        if not isinstance(file, Upload):
            return shown
        shown = Preview(sheets=sheet_names(file))
        read = partial(read_table, file, required=False, **form.reading())
        with_roles = partial(read, *roles.layouts, optional=roles.optional, aliases=roles.aliases)
        try:
            table = with_roles()
        except InputError:
            table = read()
        chosen = ((form.values.get(ASSIGNED + name), name) for name in dict.fromkeys(table.names))
        shown = replace(shown, table=table, assigned=[(role, name) for role, name in chosen if role])
        if shown.assigned:
            shown = replace(shown, table=with_roles(columns=shown.columns()))
        if "group" in roles.names and len(table) <= _MOST_ROWS_GROUPED:
            # The groups may be rows, or parts of Prism's columns.
            layout = form.values.get("layout") or None
            found = read_groups(file, by_stage=True, layout=layout, columns=shown.columns(), **form.reading())
            shown = replace(shown, groups=[name for groups in found.stages.values() for name in groups])
    return shown
