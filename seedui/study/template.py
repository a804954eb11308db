"""Study files: those that `seedui study init` writes, and the Study tab's download."""

import json
import secrets
from importlib.resources import files
from pathlib import Path
from string import Template

import tomlkit

from seedui.errors import SeeduiError
from seedui.locales import Catalogue, built_in_languages, catalogue
from seedui.study.language import LANGUAGE_TAG, keys_in_use
from seedui.study.settings import StudySettings


def new_code() -> str:
    return "".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(8))


def study_template(language: str, words: Catalogue) -> str:
    """What annotators read is in `words`. The comments, which are the owner's, stay English."""
    lines = {
        "language": language,
        "code": new_code(),
        "title": words("template.title"),
        "question": words("template.question"),
        "daily": words("template.daily"),
        "weekly": words("template.weekly"),
        "rarely": words("template.rarely"),
    }
    consent = "\n\n".join((words("template.consent"), words("template.watching")))
    passages = {"consent": consent, "instructions": words("template.instructions")}
    return Template(files("seedui.study").joinpath("template.toml").read_text(encoding="utf-8")).substitute(
        {name: tomlkit.string(text).as_string() for name, text in lines.items()},
        **{
            name: tomlkit.string(f"\n{text}\n", multiline=True).as_string() for name, text in passages.items()
        },
    )


def study_file(settings: StudySettings) -> str:
    """Only what differs from the defaults, and the title, whose default depends on the language."""
    values = {"title": settings.title} | settings.model_dump(exclude_defaults=True)
    for name, text in values.items():
        if isinstance(text, str) and "\n" in text and "\r" not in text:
            values[name] = tomlkit.string(f"\n{text}", multiline=True)
    return tomlkit.dumps(values)


def write_study_file(path: Path, language: str) -> Path | None:
    """For a language that is not built in, it also writes a catalogue to translate, and returns its path."""
    if (built_in := language.lower()) in built_in_languages():
        _write_new(path, study_template(built_in, catalogue(built_in)))
        return None
    if not LANGUAGE_TAG.fullmatch(language):
        raise SeeduiError(f"--language {language} is not a language tag. Give one such as zh, fr or pt-BR.")
    own = path.parent / f"{language}.json"
    _write_new(path, study_template(own.name, catalogue()))
    if own.exists():
        return None
    messages = {key: catalogue().messages[key] for key in keys_in_use()} | {"language": language}
    _write_new(own, json.dumps(messages, ensure_ascii=False, indent=2) + "\n")
    return own


def _write_new(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as out:
            out.write(text)
    except OSError as error:
        raise SeeduiError(f"{path} was not written: {error.strerror}. Name another file.") from error
