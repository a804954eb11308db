"""The language of a study's pages: one that is built in, or the owner's own catalogue."""

import difflib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.items.item import IMAGE_MARK, YES_NO, Item
from seedui.items.presentation import Shown
from seedui.items.readers.text import read_text
from seedui.locales import PLACEHOLDER, Catalogue, Entry, built_in_languages, catalogue
from seedui.wording import count, listed

# A browser throws on a malformed tag, and the page would stay blank.
LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?", re.IGNORECASE | re.ASCII)

_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")
_MOST_LISTED = 5
# What a `unit` column adds to a context. It is in the fingerprint, so it is stored in English.
_UNIT = re.compile(r"^Unit: (.+)\Z", re.MULTILINE)


def catalogue_of(language: str, own: Mapping[str, Entry]) -> Catalogue:
    """The owner's messages over built-in ones, which also stand in for any that an upgrade has outdated."""
    usable = {key: entry for key, entry in own.items() if not fault_in(key, entry)}
    return Catalogue({**catalogue(_nearest_built_in(language)).messages, **usable})


def worded_choices(item: Item, words: Catalogue) -> dict[str, str]:
    """By their stored text, the choices that seedui gave a yes-or-no question. Any others show as written."""
    is_ours = item.choices == YES_NO and item.fixed_order
    return dict(zip(YES_NO, (words("item.yes"), words("item.no")), strict=True)) if is_ours else {}


def worded(item: Item, shown: Shown, words: Catalogue) -> Shown:
    """For a person: what seedui added to the item is in their language, and no mark stands for an image."""

    def unmarked(text: str) -> str:
        if shown.images or not item.images:
            return text
        return IMAGE_MARK.sub(lambda mark: words("image.withheld", number=mark[1]), text)

    ours = worded_choices(item, words)
    return replace(
        shown,
        context=unmarked(_UNIT.sub(lambda line: words("item.unit", unit=line[1]), shown.context)),
        question=unmarked(shown.question),
        choices=tuple(unmarked(ours.get(choice, choice)) for choice in shown.choices),
    )


def without_images(words: Catalogue) -> Catalogue:
    """With no instruction to copy an answer from the image."""
    plain = dict.fromkeys(("format.short_as_written", "format.as_written"), words.messages["format.short"])
    return Catalogue({**words.messages, **plain})


def _nearest_built_in(language: str) -> str:
    primary = language.partition("-")[0].lower()
    return primary if primary in built_in_languages() else "en"


def chosen_language(
    named: str, own: Mapping[str, Entry], origin: str, folder: Path | None
) -> tuple[str, dict[str, Entry]]:
    """The tag and the owner's messages, for a study file's `language` and `messages`."""
    if named.lower().endswith(".json"):
        if not folder:
            raise SeeduiError(
                f"{origin} names the catalogue {named}, which can't be uploaded. "
                "Start the app with --study and this file instead."
            )
        messages = _read_catalogue(folder / named) | dict(own)
        return str(messages["language"]), messages
    if (built_in := named.strip().lower()) in built_in_languages():
        return built_in, dict(own)
    if own.get("language") == named and LANGUAGE_TAG.fullmatch(named):
        return named, dict(own)
    raise SeeduiError(
        f"{origin}: the language “{named}” is not built in. Use {', '.join(built_in_languages())} or the "
        "name of a .json catalogue. `seedui study init --language TAG` writes one to translate."
    )


def keys_in_use() -> list[str]:
    """All but the texts that `study init` puts into the study file, which are translated there."""
    return [key for key in catalogue().messages if not key.startswith("template.")]


def gaps_note(language: str, own: Mapping[str, Entry]) -> str:
    """What annotators would see in another language than the study's, if anything."""
    base = _nearest_built_in(language)
    expected = list(own) if language.lower() == base else keys_in_use()
    if not (gaps := [key for key in expected if key not in own or fault_in(key, own[key])]):
        return ""
    return (
        f"The study's catalogue has no usable text for {count(len(gaps), 'message')}, so seedui's own "
        f"({base}) will show: {', '.join(gaps[:_MOST_LISTED])}{', …' if len(gaps) > _MOST_LISTED else ''}."
    )


def _read_catalogue(path: Path) -> dict[str, Entry]:
    try:
        messages = json.loads(read_text(path))
    except OSError as error:
        raise SeeduiError(
            f"{path}: {error.strerror}. Name the catalogue from the study file's folder."
        ) from error
    except json.JSONDecodeError as error:
        raise SeeduiError(
            f"{path}, line {error.lineno}: this is not JSON ({error.msg}). Check the quotes and commas."
        ) from error
    if not isinstance(messages, dict) or "language" not in messages:
        raise SeeduiError(
            f'{path} does not say which language it is in. Begin it as {{"language": "fr", …}}.'
        )
    if faults := [f'"{key}" {fault}' for key, entry in messages.items() if (fault := fault_in(key, entry))]:
        more = [f"And {len(faults) - _MOST_LISTED} more."] if len(faults) > _MOST_LISTED else []
        raise SeeduiError(f"{path}: " + " ".join(faults[:_MOST_LISTED] + more))
    return messages


def fault_in(key: str, entry: object) -> str:
    """Why an entry can't stand in for the English one, and the fix. Empty where it can."""
    english = catalogue()
    if key not in english.messages:
        close = difflib.get_close_matches(key, english.messages, n=1)
        return "is not a message. " + (f'Did you mean "{close[0]}"?' if close else "Remove it.")
    if key == "language" and not (isinstance(entry, str) and LANGUAGE_TAG.fullmatch(entry)):
        return 'is not a language tag. Write one such as "fr" or "pt-BR".'
    needed = set(PLACEHOLDER.findall(english.form(key)))
    if not (isinstance(entry, dict) and isinstance(english.messages[key], dict)):
        return _fault_in_text(entry, needed, needed)
    if "other" not in entry or not entry.keys() <= set(_PLURAL_FORMS):
        return f'needs the plural form "other", and may have only {listed(_PLURAL_FORMS[:-1])} beside it.'
    # A form for one number alone may spell that number out.
    faults = (
        _fault_in_text(text, needed if form == "other" else needed - {"count"}, needed)
        for form, text in entry.items()
    )
    return next(filter(None, faults), "")


def _fault_in_text(text: object, needed: set[str], allowed: set[str]) -> str:
    if not isinstance(text, str) or not text.strip():
        return "must be a text in quotes, and not a blank one."
    if re.search(r"[\x00\ud800-\udfff]", text):
        return "has a \\u escape that is no character. Remove it."
    found = set(PLACEHOLDER.findall(text))
    if missing := sorted(needed - found):
        return f"lacks {{{missing[0]}}}. Put it in, spelt as in English."
    if unknown := sorted(found - allowed):
        return f"has {{{unknown[0]}}}, which nothing fills. Remove it."
    return ""
