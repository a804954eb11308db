"""The models that the app can ask: from its flags, the `--models` TOML file or the Models page."""

import logging
import os
import re
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from seedui.errors import SeeduiError
from seedui.items.readers.text import parse_toml, read_text
from seedui.models import resuming
from seedui.models.endpoints import Endpoint, Settings, parse_extra_body
from seedui.models.prompts import DEFAULT_PROMPT, read_prompt
from seedui.store import Store

log = logging.getLogger(__name__)


class _ModelTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    name: str = ""
    api_url: str = ""
    api_key_env: str = ""
    prompt: str = DEFAULT_PROMPT
    temperature: float = 0.0
    max_tokens: int | None = None
    image: bool = True
    extra_body: dict[str, Any] = {}
    extra_body_env: str = ""
    detail: str = ""
    coordinates: str | int = ""
    timeout: float = Endpoint.timeout
    stream: bool = False


def read_models_file(path: Path) -> list[Endpoint]:
    try:
        document = parse_toml(read_text(path), str(path))
    except OSError as error:
        raise SeeduiError(f"The models file {path} can't be read: {error.strerror}.") from error
    tables = document.get("models")
    if set(document) != {"models"} or not isinstance(tables, list) or not tables:
        raise SeeduiError(f"{path} must hold one [[models]] table for each model, and nothing else.")
    endpoints: dict[str, Endpoint] = {}
    for number, table in enumerate(tables, 1):
        try:
            endpoint = _endpoint(table, path.parent)
            if endpoints.setdefault(endpoint.name, endpoint) is not endpoint:
                raise SeeduiError(f"An earlier model is also called {endpoint.name}. Give each its own name.")
        except SeeduiError as error:
            raise SeeduiError(f"{path}, model {number}: {error}") from None
    return list(endpoints.values())


def _endpoint(table: object, folder: Path) -> Endpoint:
    try:
        entry = _ModelTable.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[-1]
        name = ".".join(map(str, problem["loc"])) or "The entry"
        if name == "api_key":
            raise SeeduiError(
                'Keys stay out of this file. Put the key in a variable, and write api_key_env = "ITS_NAME".'
            ) from None
        if problem["type"] == "extra_forbidden":
            raise SeeduiError(
                f"{name} is not a setting. Use {', '.join(_ModelTable.model_fields)}."
            ) from None
        raise SeeduiError(f"{name}: {problem['msg']}.") from None
    key = _variable(entry.api_key_env, "api_key_env", "the key")
    more = parse_extra_body(_variable(entry.extra_body_env, "extra_body_env", "a JSON object"))
    if key and not entry.api_url and entry.api_key_env != "OPENAI_API_KEY":
        raise SeeduiError("api_key_env needs api_url, so that the key goes to its own provider.")
    return Endpoint.given(
        model=entry.model,
        name=entry.name,
        api_url=entry.api_url,
        api_key=key,
        prompt=read_prompt(entry.prompt, folder),
        settings=Settings(
            entry.temperature,
            entry.max_tokens,
            entry.image,
            entry.extra_body | more,
            entry.detail,
            str(entry.coordinates),
        ),
        timeout=entry.timeout,
        stream=entry.stream,
    )


def _variable(name: str, setting: str, what: str) -> str:
    value = os.environ.get(name, "").strip() if name else ""
    if name and not value:
        # A key pasted here by mistake must not be echoed.
        shown = name if re.fullmatch(r"[A-Z][A-Z0-9_]{0,40}", name) else f"that {setting} names"
        raise SeeduiError(f"The environment variable {shown} is not set. Set it to {what}.")
    return value


class Endpoints:
    """The app's live models. Their keys are held in memory only."""

    def __init__(self, endpoints: Iterable[Endpoint] = ()) -> None:
        self._by_id: dict[str, Endpoint] = {}
        self._lock = threading.Lock()
        for endpoint in endpoints:
            self.add(endpoint)

    @classmethod
    def configured(
        cls,
        *,
        model: str | None = None,
        api_url: str | None = None,
        api_key: str | None = None,
        models_file: Path | None = None,
    ) -> Self:
        if not model and (api_url or api_key):
            raise SeeduiError("--api-url and --api-key need --model, the name that the endpoint knows.")
        listed = read_models_file(Path(models_file)) if models_file else []
        flagged = [Endpoint.given(model=model, api_url=api_url, api_key=api_key)] if model else []
        return cls([*listed, *flagged])

    def match(self, store: Store) -> None:
        """Tie each to its run in this record, and warn of any that will not be asked."""
        with store.read() as ledger, self._lock:
            found = [resuming.as_stored(ledger, each) for each in self._by_id.values()]
            self._by_id = {each.responder.responder_id: each for each in found}
            for doubt in filter(None, (resuming.doubt(ledger, each) for each in found)):
                log.warning("%s It is not asked until you settle that on the Models page.", doubt)

    def __iter__(self) -> Iterator[Endpoint]:
        with self._lock:
            return iter(list(self._by_id.values()))

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, responder_id: str) -> Endpoint | None:
        return self._by_id.get(responder_id)

    def require(self, responder_id: str) -> Endpoint:
        if not (endpoint := self.get(responder_id)):
            raise SeeduiError("That model is no longer set up. Add it again.")
        return endpoint

    def add(self, endpoint: Endpoint, replacing: str = "") -> None:
        """Adding the same responder again gives it the new URL and key."""
        who = endpoint.responder.responder_id
        with self._lock:
            others = (each for id_, each in self._by_id.items() if id_ not in (who, replacing))
            if any(other.name == endpoint.name for other in others):
                raise SeeduiError(
                    f"Another model is already called {endpoint.name}. Give this one its own name."
                )
            if replacing != who:
                self._by_id.pop(replacing, None)
            self._by_id[who] = endpoint

    def remove(self, responder_id: str) -> None:
        with self._lock:
            self._by_id.pop(responder_id, None)
