"""Keep the keys in users' download addresses out of every log."""

import logging
import re
from collections.abc import Iterator
from typing import Any


class AddressFilter(logging.Filter):
    """Cuts each address in the user's settings down to its host, as a key may be anywhere else."""

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.addresses = sorted(set(_addresses_in(settings)), key=len, reverse=True)

    def redact(self, text: str) -> str:
        for address in self.addresses:
            text = text.replace(address, re.sub(r"://(?:[^/]*@)?([^/?#]*).*", r"://\1/…", address))
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        if record.args:
            record.msg, record.args = record.getMessage(), None
        for name, value in vars(record).items():
            if isinstance(value, str):
                setattr(record, name, self.redact(value))
        return True


def _addresses_in(value: Any) -> Iterator[str]:
    """Wherever they stand, since a mistyped setting can hold one too."""
    if isinstance(value, str):
        yield from re.findall(r"\w+://\S+", value)
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _addresses_in(item)
