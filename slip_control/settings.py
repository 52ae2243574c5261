"""The base of every group of settings."""

import ast
import inspect
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from slip_control.limits import NUMBER


class Settings(BaseModel):
    """Immutable, finite, and strict about unknown names."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        protected_namespaces=(),  # Older pydantics warn of `model_path`.
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_yes_for_a_number(cls, value: Any, info: ValidationInfo) -> Any:
        """YAML reads `yes` and `on` as true, which would otherwise pass for the number 1."""
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("true or false is not a value for this setting")
        return value

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type_it(cls, value: Any, info: ValidationInfo) -> Any:
        """A fixed choice may be in any letter case or in quotes, and a group may be left empty."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, str) and get_origin(kind) is Literal:
            choices = {str(choice).lower(): choice for choice in get_args(kind)}
            return choices.get(value.strip().lower(), value)
        is_group = value is None and type(kind) is type(BaseModel)
        return {} if is_group else value

    @field_validator("*")
    @classmethod
    def _refuse_a_huge_number(cls, value: Any, info: ValidationInfo) -> Any:
        """Its square would overflow. `options` are left to the user's class that reads them."""
        parts = value.values() if isinstance(value, dict) else value
        for part in parts if isinstance(value, dict | tuple) else (value,):
            if type(part) in (int, float) and abs(part) > NUMBER.most:
                if info.field_name == "options":
                    break
                raise ValueError(f"is too large; the limit for a number is {NUMBER.most:g}")
        return value

    def scaled(self, name: str, value: float) -> float:
        """A hand file's `value`, changed by the ratio of the setting `name` to its default.

        Such settings are stated for the Shadow Hand, whose file holds their defaults.
        """
        return float(getattr(self, name) * (value / type(self).model_fields[name].default))


@cache
def meanings(group: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field, on one line.

    Pydantic can gather these too, but does so for every class at import, which is slow.
    """
    found = {}
    for owner in reversed(group.__mro__[: group.__mro__.index(BaseModel)]):
        defined = ast.parse(inspect.getsource(owner)).body[0]
        assert isinstance(defined, ast.ClassDef)
        for pair in pairwise(defined.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = " ".join(text.split())
    return found


def plain_value(value: Any) -> Any:
    """A path or a NumPy value as a scenario file would hold it."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value
