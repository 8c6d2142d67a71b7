"""The app's templates, in which all text is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from holdsup import __version__
from holdsup.app.role_names import spelled_out
from holdsup.examples import catalogue
from holdsup.report.wording import counted

_environment = Environment(
    loader=PackageLoader("holdsup.app"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_environment.globals |= {"version": __version__, "credits": catalogue(), "counted": counted, "spelled_out": spelled_out}


def render(template: str, **context: Any) -> Markup:
    return Markup(_environment.get_template(template).render(context))
