"""What every subject's settings are built from.

A setting's default, limits and help stand together in one `Section`. The help is the docstring
under the attribute, and config/README.md is made from it.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)


def to_number(value: object) -> object:
    """YAML's 1e-4 and nested --config values arrive as strings."""
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {value}")
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def distinct(values: list[Any]) -> list[Any]:
    """Refuse a list that names something twice."""
    if len(set(values)) < len(values):
        raise ValueError("must not hold anything twice")
    return values


Item = TypeVar("Item")
Numeric = BeforeValidator(to_number)
Whole = Annotated[int, Numeric]
Number = Annotated[float, Numeric, PlainSerializer(to_number)]
Count = Annotated[Whole, Field(ge=1)]
Several = Annotated[Whole, Field(ge=2)]
Positive = Annotated[Number, Field(gt=0)]
Weight = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, lt=1)]
UpToOne = Annotated[Number, Field(ge=0, le=1)]
Filled = Annotated[str, Field(min_length=1)]
# A weight that may be typed as true or false, for 1 or 0.
Switch = Annotated[
    Weight, BeforeValidator(lambda one: {"true": 1, "false": 0}.get(str(one).lower(), one))
]
Distinct = Annotated[list[Item], AfterValidator(distinct)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # as data=2024 arrives
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def changed(self, **values: object) -> Self:
        """A copy with other values, which are not checked."""
        return self.model_copy(update=values)


class OpenSection(Section):
    """It also holds the settings of a user's own modules, under their names."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _guess_types(self) -> Self:
        (own := self.model_extra or {}).update(guess_types(own))
        return self


def guess_types(value: Any) -> Any:
    """The settings of a user's own module, with text that spells a number or a truth converted."""
    if isinstance(value, dict):
        return {key: guess_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(guess_types, value))
    if not isinstance(value, str) or value.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        return value
    return {"true": True, "false": False}.get(value.lower(), to_number(value))


def describe_faults(
    error: ValidationError, names_at: Callable[[list[str]], Iterable[str]]
) -> list[str]:
    """A line for each fault. `names_at` gives the settings in a section, to suggest one."""
    lines = []
    for fault in error.errors():
        path, message = list(map(str, fault["loc"])), fault["msg"]
        if fault["type"] in ("extra_forbidden", "invalid_key"):
            message = no_such_setting(path[-1], names_at(path[:-1]))
        elif fault["type"] == "value_error":
            message = message.removeprefix("Value error, ")
        else:
            message = re.sub(r"dictionary or instance of \w+", "mapping", message)
            message = f"{re.sub(r'^[A-Za-z]+ should', 'must', message)}, not {fault['input']!r:.80}"
        lines.append(f"{'.'.join(path)}: {message}")
    return lines


def no_such_setting(name: str, known: Iterable[str]) -> str:
    """With the nearest of the `known` names, if one is near."""
    close = get_close_matches(name.lower(), list(known), n=1)
    return "no such setting" + (f"; did you mean {close[0]!r}?" if close else "")


def matching_text(pattern: str, description: str) -> AfterValidator:
    """A check whose message does not repeat the text, which may hold a password."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {description}")
        return text

    return AfterValidator(check)


InputPath = Annotated[
    str, matching_text(r"[^{}]+", "a path without braces, which Snakemake takes for wildcards")
]
