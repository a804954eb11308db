"""Folders that hold names and the signing secret, and a state folder's note of where its record is kept."""

import json
import os
import re
from pathlib import Path
from typing import Any

from seedui.errors import SeeduiError

NO_BACKUP = "none"
_NOTE = "storage.json"


def make_private_folder(path: Path) -> None:
    """A folder that is there already is left as its owner set it up. Raises OSError."""
    if not path.is_dir():
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        # It often lies in a checkout that is pushed to a public Space.
        (path / ".gitignore").write_text("*\n", encoding="utf-8")


def write_json(path: Path, contents: object) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(contents), encoding="utf-8")
    draft.replace(path)


def without_secrets(text: str) -> str:
    """The text with no password or query in any URL that it holds."""
    text = re.sub(r"(?<=://)[^/\s:]*:\S*@", "", text)
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", text)


def database_of(state: Path) -> str | None:
    """The database that the folder was last used with, if that is not its own SQLite file."""
    return _noted(state, "database", f"sqlite:///{state / 'seedui.db'}")


def backup_of(state: Path) -> str | None:
    return _noted(state, "backup", NO_BACKUP)


def remember(state: Path, flag: str, url: str | None) -> None:
    """`flag` is `database` or `backup`. With no `url`, the folder goes back to having none."""
    before = _read(state)
    notes = {name: note for name, note in before.items() if name != flag}
    if url:
        public = without_secrets(url)
        notes[flag] = {"url": public, "has_secret": public != url, "state": str(state.resolve())}
    if notes != before:
        write_json(state / _NOTE, notes)


def _noted(state: Path, flag: str, without: str) -> str | None:
    if not (note := _read(state).get(flag)):
        return None
    if note["has_secret"]:
        cause = "Its password or options are never stored."
    elif note["state"] != str(state.resolve()):
        # A copy that was made to try something must not write into the real study's record.
        cause = f"It was at {note['state']} then, so this may be a copy."
    else:
        return note["url"]
    raise SeeduiError(
        f"{state} was last used with the {flag} {note['url']}. {cause} Give --{flag} again, or set "
        f"SEEDUI_{flag.upper()}. To go on without it, start the app with --{flag} {without}"
    )


def _read(state: Path) -> dict[str, Any]:
    path = state / _NOTE
    try:
        notes = json.loads(path.read_bytes())
        return {
            flag: {key: note[key] for key in ("url", "has_secret", "state")} for flag, note in notes.items()
        }
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SeeduiError(
            f"{path} is damaged. Delete it, and give --database and --backup again if you use them."
        ) from error
