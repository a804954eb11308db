"""Credentials among a model's settings: finding them, and keeping them out of the record."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from seedui.store.ids import derived_id

HIDDEN = "[hidden]"

_FIELD = re.compile(
    r"(?:api|access|secret|private)key|key$|secret|passw|passphrase|pwd$|credential|auth(?!or(?!i[sz]))|bearer"
    r"|(?<!eos)(?<!bos)(?<!pad)(?<!stop)(?<!image)token$|cookie|signature|connectionstring|jwt"
)
_KEY = re.compile(r"\b(?:(?:sk|pk|rk|xai|pplx|nvapi)[-_]|hf_|gsk_|ghp_|AIza|AKIA|eyJ|[Bb]earer )[\w.-]{8,}")
_IN_URL = re.compile(r"://[^/\s]*@|://\S*\?\S*=")
# Letters and digits in a longer run than any word, version or date has.
_OPAQUE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16,}")
_IN_NAME = re.compile(r"""([\w-]+)["':]* ["']?(?=[^\s,)]*\d)([^\s,)"']{8,})""")
_TEXTS = ("reply", "reasoning", "error")


def _is_credential(name: str, value: object) -> bool:
    if _FIELD.search(re.sub(r"[\W_]", "", name.lower())):
        # A schema may describe a field that is called `key`, and a small number is a setting.
        is_schema = isinstance(value, Mapping) and value.get("type") in ("string", "integer", "number")
        return not (is_schema or (isinstance(value, int | float) and value < 100_000))
    return isinstance(value, str) and bool(_KEY.search(value))


def public_fields(value: Any, *, in_headers: bool = False) -> Any:
    """A request's extra fields, without those that their name or form shows to be credentials.

    Text that only may be one gives way to a digest, so that it still tells two runs apart.
    """
    if isinstance(value, Mapping):
        return {
            name: public_fields(each, in_headers=in_headers or "header" in name.lower())
            for name, each in value.items()
            if not _is_credential(name, each)
        }
    if isinstance(value, list):
        return [public_fields(each, in_headers=in_headers) for each in value if not _is_credential("", each)]
    may_be_one = isinstance(value, str) and (in_headers or _OPAQUE.search(value) or _IN_URL.search(value))
    if may_be_one and not value.startswith("[hidden "):
        return f"[hidden {derived_id('', value)[:6]}]"
    return value


def secrets_in(fields: Mapping[str, Any]) -> set[str]:
    """The texts that `public_fields` leaves out."""
    texts = set(_texts(fields)) - set(_texts(public_fields(fields)))
    return {part for text in texts for part in (text, text.removeprefix("Bearer "))}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)


def keys_in(text: str) -> list[str]:
    """What has the form of a provider's key."""
    return _KEY.findall(text)


def public_url(url: str) -> str:
    """Without a password, a query, or a key in its path."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], _KEY.sub(HIDDEN, parts.path), "", ""))


def field_in_name(name: str, value: object) -> str:
    """An extra field as a model's name gives it."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return f"{name} {text if len(text) <= 30 else derived_id('', text)[:6]}"


def public_name(name: str, fields: Mapping[str, Any]) -> str:
    """A model's name as an earlier release made it from these extra fields, which a CSV comes without."""
    public = public_fields(fields)
    for field, value in fields.items():
        old = " ".join(field_in_name(field, value).split())
        if field in public:
            name = name.replace(old, " ".join(field_in_name(field, public[field]).split()))
        else:
            name = name.replace(f", {old}", "").replace(f"{old}, ", "").replace(f" ({old})", "")
    for field, value in _IN_NAME.findall(name.partition("(")[2]):
        if _is_credential(field, value):
            name = name.replace(value, HIDDEN)
    model, bracket, settings = name.partition("(")
    return model + bracket + _KEY.sub(HIDDEN, settings)


class RowCleaner:
    """Takes credentials out of rows that earlier releases wrote. A responder comes before their responses."""

    def __init__(self) -> None:
        self.secrets: dict[str, list[str]] = {}
        """By responder id. A server may have quoted them in an error."""

    def clean(self, table: str, row: dict[str, Any]) -> dict[str, Any]:
        if table == "responders" and row["kind"] == "model":
            return self._model(row)
        if table == "responses":
            for secret in self.secrets.get(row["responder_id"], ()):
                row = row | {name: row[name].replace(secret, HIDDEN) for name in _TEXTS}
        return row

    def _model(self, row: dict[str, Any]) -> dict[str, Any]:
        details, fields = dict(row["details"]), {}
        if isinstance(settings := details.get("settings"), dict) and isinstance(
            settings.get("extra_body"), dict
        ):
            fields = settings["extra_body"]
            details["settings"] = settings | {"extra_body": public_fields(fields)}
        secrets = secrets_in(fields)
        if isinstance(url := details.get("api_url"), str):
            details["api_url"] = public_url(url)
            secrets.update(keys_in(url))
        if long := [each for each in secrets if len(each) >= 8]:
            self.secrets[row["responder_id"]] = sorted(long, key=len, reverse=True)
        return row | {"name": public_name(row["name"], fields), "details": details}
