"""Why a call failed and what can be done about it, in words that hold none of the endpoint's credentials."""

import base64
import email.utils
import json
import re
import time
from collections.abc import Mapping
from enum import Enum, auto
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from seedui.models.endpoints import Endpoint
from seedui.store.credentials import HIDDEN, keys_in, secrets_in

_PLACEHOLDERS = frozenset({"empty", "none", "ollama", "anything", "test"})
# OpenAI and others quote a refused key with its middle starred out.
_STARRED = re.compile(r"(?<![\w-])[\w-]{2,}\*{4,}[\w-]*")

_LONGEST_WAIT = 120

_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credit|balance|funds)|credit balance|billing_hard_limit|out of credits"
    r"|Arrearage",
    re.I,
)
# DashScope gives its limit by the minute the code and words of an empty account. Only this link differs.
_MINUTE_LIMIT = "#token-limit"
_NO_QUOTA = re.compile(r"\blimit: 0(?!\.?\d)")
_DAILY_QUOTA = re.compile(r"quotaId\W+\w*PerDay")
_DELAY = re.compile(r"(?:retryDelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?)(m?s)\b", re.I)
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|valid)[_ ](?:x-)?api[_ -]?key|api[_ ]key[_ ](?:not valid|invalid|expired)", re.I
)
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|not a valid model|(?:unknown|invalid|no such) model|is pinned to"
    r"|\bmodel\b[^\n]{0,100}(?:does not exist|not found)",
    re.I,
)
_ABOUT_SIZE = re.compile(r"too (?:large|big|wide|tall)|exceed|(?:larger|longer|bigger) than|\d ?MB\b", re.I)
_ABOUT_IMAGE = re.compile(r"image|pixel|payload|file size|data-uri|request (?:body|entity|size)", re.I)
# A 403 may also be a moderator or a firewall that dislikes one item.
_NO_ACCESS = re.compile(r"key|token|auth|permission|access to|credential|region", re.I)


class Cause(Enum):
    FATAL = auto()  # no item can succeed: the key, the model's name, the credit or the URL
    THROTTLED = auto()
    UNREACHABLE = auto()
    TIMEOUT = auto()
    SERVER = auto()
    REFUSED = auto()  # the endpoint will not take this request
    TOO_LARGE = auto()  # or not with images of this size
    CUT = auto()  # it stops the reply at a token cap of its own
    IMAGE = auto()  # the item's image can't be read here


class Fault(Exception):
    """Its text is one clear message, free of credentials."""

    def __init__(self, cause: Cause, message: str, *, said: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.said = said
        self.wait = wait


class Scrubber:
    """Hides an endpoint's credentials in what it sends back."""

    def __init__(self, endpoint: Endpoint) -> None:
        url = urlsplit(endpoint.api_url)
        user, password = unquote(url.username or ""), unquote(url.password or "")
        found = {
            endpoint.api_key,
            password or user,
            *keys_in(url.path),
            *secrets_in(endpoint.settings.extra_body),
        }
        found.update(value for name, value in parse_qsl(url.query) if name != "api-version")
        if user or password:
            found.add(base64.b64encode(f"{user}:{password}".encode()).decode())
        found = {each for each in found if len(each) >= 4 and each.lower() not in _PLACEHOLDERS}
        self._secrets = sorted(found | {quote(each, safe="") for each in found}, key=len, reverse=True)

    def error(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _STARRED.sub(HIDDEN, text)

    def reply(self, text: str) -> str:
        """A key as short as "1234" is left: in a reply it is more likely the model's own word."""
        for secret in self._secrets:
            if len(secret) >= 8:
                text = text.replace(secret, HIDDEN)
        return text

    def unfinished(self, text: str) -> str:
        """A reply so far, less an ending that may turn out to be the start of a key."""
        text = self.reply(text)
        for secret in self._secrets:
            start = text.find(secret[:4], max(len(text) - len(secret), 0))
            if start >= 0 and secret.startswith(text[start:]):
                text = text[:start]
        return text


def _error_in(body: object) -> object:
    """The error inside a body, in any provider's envelope."""
    if isinstance(body, list) and body:
        body = body[0]
    return (body.get("error") or body.get("detail") or body) if isinstance(body, dict) else body


def _relayed(error: object) -> object:
    """The provider's own error, where OpenRouter wraps it in "Provider returned error"."""
    metadata = error.get("metadata") if isinstance(error, dict) else None
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    try:
        return _error_in(json.loads(raw) if isinstance(raw, str) else raw)
    except (ValueError, RecursionError):
        return raw


def _words(error: object) -> str:
    if isinstance(error, list):
        return "; ".join(_words(each) for each in error[:5])
    if isinstance(error, dict):
        if relayed := _relayed(error):
            return f"{error['metadata'].get('provider_name') or 'The provider'} says: {_words(relayed)}"
        # A validation error quotes the whole request as `input`, so only the named parts are kept.
        place = error.get("param") or ".".join(map(str, error.get("loc") or ()))
        text = str(error.get("message") or error.get("msg") or error.get("type") or "no reason given")
        return f"{text} ({place})" if place and str(place) not in text else text
    text = str(error or "no reason given")
    if text.lstrip().startswith("<"):
        title = re.search(r"<title>([^<]{1,200})", text, re.I)
        return f"a web page titled {title[1]}" if title else "a web page"
    return text


def _wait_asked(headers: Mapping[str, str], clues: str) -> float | None:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    if date := email.utils.parsedate_tz(value):
        return max(email.utils.mktime_tz(date) - time.time(), 0)
    delay = _DELAY.search(clues)
    return float(delay[1]) / (1000 if delay[2] == "ms" else 1) if delay else None


def _fields(error: object, *names: str) -> list[str]:
    return [str(error.get(name)) for name in names] if isinstance(error, dict) else []


def quoted(endpoint: Endpoint, body: object) -> str:
    """An endpoint's own words, short and safe to show."""
    text = " ".join(Scrubber(endpoint).error(_words(_error_in(body))[:20_000]).split())
    text = "".join(filter(str.isprintable, text))
    return (text if len(text) <= 400 else text[:400] + "…").rstrip(".")


def from_status(endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]) -> Fault:
    """`status` is 200 for an error that came in a successful response."""
    error = _error_in(body)
    codes = _fields(error, "code", "type", "status")
    if status == 200:
        status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), 200)
    said, url, relayed = quoted(endpoint, body), endpoint.public_url, _relayed(error)
    # Gemini names the quota and the delay at the end of a long message, and in `details`.
    in_full = " ".join([_words(error)[:20_000], *_fields(relayed or error, "details")])
    wait = _wait_asked(headers, in_full)
    # Where a router's provider is down, its key or credit is not the user's to mend.
    clues = "" if relayed and status >= 500 else " ".join([said, *codes, *_fields(relayed, "code", "type")])
    answer = f"({said})" if status == 200 else f"({status}: {said})"

    def fault(cause: Cause, message: str) -> Fault:
        return Fault(cause, message, said=said, wait=wait)

    if 300 <= status < 400:
        target = Scrubber(endpoint).error(headers.get("location", "another address").partition("?")[0])
        return fault(
            Cause.FATAL, f"{url} redirects to {target}. If you trust that address, use it as the URL."
        )
    if status == 429 and _NO_QUOTA.search(in_full):
        return fault(
            Cause.FATAL,
            f"The account at {url} has no quota for {endpoint.model} {answer}. Waiting won't help: "
            "turn on billing, or choose another model.",
        )
    if status == 429 and _DAILY_QUOTA.search(in_full):
        return fault(Cause.FATAL, f"Today's quota at {url} is used up {answer}. Go on tomorrow, or raise it.")
    # OpenRouter's 402 names a wait where calls in flight hold the credit.
    if _MINUTE_LIMIT in in_full or (status == 402 and "retry-after" in headers):
        status = 429
    elif status == 402 or _NO_CREDIT.search(clues):
        return fault(Cause.FATAL, f"The account at {url} has no credit {answer}. Add credit and try again.")
    if status == 401 or (status == 403 and _NO_ACCESS.search(clues)) or _BAD_KEY.search(clues):
        if endpoint.api_key:
            return fault(
                Cause.FATAL, f"{url} refused the API key {answer}. Check the key and what it may use."
            )
        return fault(
            Cause.FATAL,
            f"{url} wants an API key, and none was given for it {answer}. Give one: a key in the "
            "environment goes only to its own provider.",
        )
    if status < 429 and _NO_MODEL.search(clues):
        return fault(Cause.FATAL, f"{url} has no model {endpoint.model} {answer}. Check the model's name.")
    if status in (404, 405):
        return fault(
            Cause.FATAL,
            f"{url} has no chat API for {endpoint.model} {answer}. Check the model's name and the URL, "
            "which usually ends in /v1.",
        )
    if status in (429, 503, 529) and wait and wait > _LONGEST_WAIT:
        return fault(Cause.FATAL, f"{url} asks for a wait of {wait:.0f} s {answer}. Try again after that.")
    if status == 429 or "rate_limit" in clues:
        return fault(Cause.THROTTLED, f"{url} is limiting requests {answer}. Try again later.")
    if status >= 500 or status in (200, 408, 409):
        failure = fault(Cause.SERVER, f"{url} failed {answer}. Try again later.")
        if status in (503, 529):
            failure.wait = wait or 0.0
        return failure
    is_too_large = status == 413 or (_ABOUT_SIZE.search(clues) and _ABOUT_IMAGE.search(clues))
    return fault(Cause.TOO_LARGE if is_too_large else Cause.REFUSED, f"{url} refused the request {answer}.")
