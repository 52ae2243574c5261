"""The terms that `list` searches by: a word, or a field compared with a value."""

import difflib
import fnmatch
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from slip_control.errors import InputError
from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.catalogue import Record

_TERM = re.compile(r"\s*([\w.]*)\s*(<=|>=|!=|==|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ALIASES = {"name": "scenario", "version": "software_version", "software": "software_version"}


@dataclass(frozen=True)
class Term:
    """One condition of a search: a word, or a field compared with a value.

    Attributes:
        key: None for a word, which may be part of any text field.
        sign: `=` (with `*` for any text), `!=`, `~` (contains), `<`, `<=`, `>` or `>=`.
    """

    key: str | None
    sign: str
    value: str

    def fits(self, fields: dict[str, Any]) -> bool:
        """Case never matters."""
        wanted = self.value.casefold()
        if self.key is None:
            texts = (
                one for key, one in fields.items() if isinstance(one, str) and key != "recording"
            )
            return any(wanted in text.casefold() for text in texts)
        found = fields.get(self.key)
        text = show(found).casefold()
        if self.sign == "~":
            return found is not None and wanted in text
        pair: tuple[Any, Any] = (text, wanted)
        if isinstance(found, int | float) and not isinstance(found, bool):
            pair = (found, self._number())
        if self.sign in _ORDERS:
            return found is not None and bool(_ORDERS[self.sign](*pair))
        pattern = wanted.replace("[", "[[]")
        return (pair[0] == pair[1] or fnmatch.fnmatchcase(text, pattern)) == (self.sign != "!=")

    def _number(self) -> float | None:
        try:
            return int(self.value) if self.value.isdigit() else float(self.value)
        except ValueError:
            if self.sign in _ORDERS or self.value.casefold() not in ("null", "*"):
                raise InputError("list", self.key, f"{self.value!r} is not a number") from None
            return None


def parse_term(text: str) -> Term:
    if not (parts := _TERM.fullmatch(text)):
        return Term(key=None, sign="~", value=text)
    key, sign, value = parts.groups()
    if not key or not value:
        raise InputError("list", text, "must be a word, or a comparison such as 'seed>=3'")
    return Term(key=_ALIASES.get(key, key), sign=sign, value=value)


def search(records: Iterable[Record], terms: list[Term]) -> list[Record]:
    """Those that fit every term. A key that no record has is refused as a likely misspelling."""
    found = []
    keys = set[str]()
    for record in records:
        fields = record.fields()
        keys |= fields.keys()
        if all(term.fits(fields) for term in terms):
            found.append(record)
    for key in (term.key for term in terms if keys and term.key and term.key not in keys):
        close = difflib.get_close_matches(key, keys, n=1)
        hint = f"did you mean {close[0]}?" if close else "--json shows the fields"
        raise InputError("list", key, f"nothing in this folder has that field; {hint}")
    return found
