"""Limits on a settings file's values that can be written without importing pydantic."""

from typing import Annotated, Any


class Within:
    """Annotates a type with the keywords of `pydantic.Field`, which is imported only when a value is checked."""

    def __init__(self, **limits: Any) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Field

        return handler.generate_schema(Annotated[source, Field(**self.limits)])
