"""TOML settings files, such as designs and scenarios, checked against their declared keys or a pydantic model."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from holdsup.errors import InputError, suggestion
from holdsup.files import FileSource, decode, load
from holdsup.options import Options

FORMAT = 1
MAX_BYTES = 2_000_000


Model = TypeVar("Model")


def read_settings(source: FileSource) -> tuple[str, dict[str, Any]]:
    """A file's name and its keys, after checking and removing `format`."""
    file = load(source, MAX_BYTES)
    try:
        keys = tomllib.loads(decode(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not valid TOML: {error}. Text needs straight quotes, and numbers a decimal point."
        ) from None
    version = keys.pop("format", None)
    if not isinstance(version, int) or version < 1:
        raise InputError(
            f"{file.name} does not give its format as a number. Put `format = {FORMAT}` on its first line."
        )
    if version != FORMAT:
        raise InputError(f"{file.name} has format {version!r}, but this version reads format {FORMAT}. Update holdsup.")
    return file.name, keys


def to_toml(keys: Mapping[str, Any]) -> str:
    """The text of a settings file that holds these keys."""
    import tomlkit

    return tomlkit.dumps({"format": FORMAT, **keys})


def validated(model: type[Model], keys: Mapping[str, Any], source: str | None = None) -> Model:
    """The model of these keys, or an error that names the first bad one."""
    prefix = f"{source}: " if source else ""
    try:
        return TypeAdapter(model).validate_python(keys)
    except ValidationError as error:
        # An unknown key explains a missing one, and among a union's complaints the deepest is the telling one.
        problem = max(error.errors(), key=lambda found: (found["type"] == "extra_forbidden", len(found["loc"])))
    known = sorted(set(_keys_of(model)))
    path = [str(part) for part in problem["loc"] if part in known]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        raise InputError(f"{prefix}{cause}", cause.option)
    if problem["type"] == "extra_forbidden":
        key = str(problem["loc"][-1])
        advice = "It belongs in another table." if key in known else suggestion(key, known)
        raise InputError(f"{prefix}unknown key {key!r}. {advice}")
    place, option = ".".join(path), path[0] if path else None
    if problem["type"] == "missing":
        raise InputError(f"{prefix}{place} is missing. Add it.", option)
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    raise InputError(f"{prefix}{place} cannot be {str(problem['input'])[:80]}: {reason}.", option)


def _keys_of(annotation: Any) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel | Options):
        fields = annotation.declared if issubclass(annotation, Options) else annotation.model_fields
        for name, field in fields.items():
            yield name
            yield from _keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from _keys_of(inner)
