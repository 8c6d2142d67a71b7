"""The tools for a finding and its replication."""

from holdsup.app.declaration import Roles, Tool
from holdsup.app.fields import fields_of, table
from holdsup.replication.assess.options import AssessOptions
from holdsup.replication.size.options import SizeOptions
from holdsup.tables import pairs

_TYPED = ("data", "none")

ASSESS = Tool(
    "assess",
    AssessOptions,
    "Assess a replication",
    "Your studies",
    fields_of(
        AssessOptions,
        data=table({"made_up_pairs.csv": {}, "made_up_project.csv": {}}, also="One pair"),
        original={"start": "0.6 0.2", "when": _TYPED},
        replication={"start": "0.3 0.1", "when": _TYPED},
        n_original={"when": _TYPED},
        n_replication={"when": _TYPED},
    ),
    Roles(pairs.LAYOUTS, pairs.ALIASES, ["study", "df_o", "df_r"]),
)
SIZE = Tool(
    "size",
    SizeOptions,
    "Size a replication",
    "The original finding",
    fields_of(SizeOptions, original={"start": "0.6 0.2"}, n={"start": "12"}),
    remark="The numbers that it opens with are made up.",
)
