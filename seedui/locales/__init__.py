"""One language's messages, for the server, the templates and the page's scripts alike."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

Entry = str | dict[str, str]
"""A text, or its plural forms by CLDR category."""

PLACEHOLDER = re.compile(r"\{(\w+)\}", re.ASCII)

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Catalogue:
    messages: Mapping[str, Entry]

    def __call__(self, key: str, /, **values: object) -> str:
        return PLACEHOLDER.sub(lambda found: str(values[found[1]]), self.form(key, values.get("count")))

    @property
    def is_english(self) -> bool:
        return self("language").partition("-")[0].lower() == "en"

    def form(self, key: str, count: object = None) -> str:
        """With its placeholders unfilled. Only a browser knows each language's plurals: here 1 is `one`."""
        entry = self.messages[key]
        return entry if isinstance(entry, str) else entry.get("one" if count == 1 else "", entry["other"])


def built_in_languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


@cache
def catalogue(language: str = "en") -> Catalogue:
    return Catalogue(json.loads((_FOLDER / f"{language}.json").read_text(encoding="utf-8")))


class Message:
    """What to say, where the reader's language is not known yet. As a string it is English."""

    def __init__(self, key: str, /, **values: object) -> None:
        self._key, self._values = key, values

    def worded(self, words: Catalogue) -> str:
        return words(self._key, **self._values)

    def __str__(self) -> str:
        return self.worded(catalogue())
