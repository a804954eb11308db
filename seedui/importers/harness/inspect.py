"""Inspect: one log for each task and model. A `.eval` log is a zip that has a file for each sample."""

import json
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import PurePath
from typing import Any

from seedui.errors import SeeduiError
from seedui.importers.files import ResultFile
from seedui.importers.harness.messages import id_in, images_in, parts_of
from seedui.importers.harness.run import (
    HarnessRun,
    Origin,
    ReportedScore,
    Sample,
    count_at,
    dig,
    number_at,
    score_at,
    text_at,
)
from seedui.items import LETTERS, limits
from seedui.items.readers import Row
from seedui.items.readers.rows import as_text
from seedui.items.readers.trees import Archive
from seedui.store import Reply
from seedui.store.responses import finish_reason_of

NAME = "Inspect"
VERDICTS = "A log has none after --no-score, until `inspect score` adds them."
# A run that was killed has only the second.
_HEADERS = ("header.json", "_journal/start.json")
# C is for correct, I for incorrect, P for partial and N for no answer.
_GRADES = {"c": 1.0, "i": 0.0, "p": 0.5, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def is_results(names: Set[str]) -> bool:
    return {"eval", "samples"} <= names


def is_report(names: Set[str]) -> bool:
    return {"eval", "plan"} <= names


def is_report_path(path: PurePath) -> bool:
    return False


def report_pattern(path: PurePath) -> str:
    return ""


def unpacked(file: ResultFile) -> Row:
    """A `.eval` log in the form of a `.json` one. Its samples are read one at a time."""
    archive = Archive(file.open(), file.name)
    if not (header := next(filter(archive.find, _HEADERS), None)):
        raise SeeduiError(f"{file.name} is not a log of Inspect's: it has no header.json. Copy it again.")
    names = [name for level in archive.levels() for name in level if name.startswith("samples/")]
    samples = {"samples": (_member(archive, name) for name in names)} if names else {}
    return Row(file.name, 1, {"eval": {}, "plan": {}} | _member(archive, header) | samples)


def _member(archive: Archive, name: str) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdError
    else:
        import zipfile_zstd  # noqa: F401  It teaches zipfile to unpack zstd.
        from zstandard import ZstdError

    found = archive.find(name)
    assert found, name
    limits.check_size(archive.name, name, found.size, limits.WHOLE_BYTES)
    try:
        with found.open() as member:
            return dict(json.load(member))
    except (
        ValueError,
        TypeError,
        RecursionError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        ZstdError,
    ) as error:
        raise SeeduiError(f"{archive.name}: {name} is damaged ({error}). Copy the log again.") from error


def read_results(file: ResultFile, rows: Iterable[Row]) -> HarnessRun:
    first, *others = rows
    if others:
        raise SeeduiError(f"{file.name} holds several logs of Inspect's. Save each in a file of its own.")
    log, report = first.values, next(read_report(file, [first]))
    listed = log["samples"] if isinstance(log["samples"], list | Iterator) else ()
    samples = [_sample(file.name, each, _headline(log)) for each in listed]
    planned = (count_at(log, "results", "total_samples") or _planned(log["eval"])) or len(samples)
    replies = sum(not (each.reply and each.reply.error) for each in samples)
    note = f"{file.name} is of a run that did not finish. It has {replies:,} of {planned:,} replies."
    is_whole = log.get("status") == "success" and len(samples) >= planned
    return HarnessRun(report.origin, file.name, report.model, samples, report, "" if is_whole else note)


def read_report(file: ResultFile, rows: Sequence[Row]) -> Iterator[ReportedScore]:
    log = rows[0].values
    origin = Origin(NAME, file.path.parent, file.path.name, text_at(log, "eval", "task"))
    scores = (score_at(_headline(log), "metrics", metric, "value") for metric in ("accuracy", "mean", "all"))
    score = next((each for each in scores if each is not None), None)
    yield ReportedScore(origin, file.name, score, model=text_at(log, "eval", "model") or file.path.stem)


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _planned(task: Any) -> int:
    return len(_entries(dig(task, "dataset", "sample_ids"))) * (count_at(task, "config", "epochs") or 1)


def _headline(log: Any) -> Any:
    """The entry of the task's main score."""
    scores, name = _entries(dig(log, "results", "scores")), dig(log, "results", "headline", "score")
    return next((each for each in scores if dig(each, "name") == name), dig(scores, 0))


def _under(name: str, values: Any) -> Any:
    """A task may have several scorers, and a scorer several values. With none named, the first counts."""
    if not isinstance(values, dict):
        return values
    return values.get(name) if name else next(iter(values.values()), None)


def _asked(messages: Any) -> Any:
    """The last user message before the model first spoke: worked examples come earlier, follow-ups later."""
    asked = None
    for message in _entries(messages):
        if dig(message, "source") == "generate":
            break
        asked = message if dig(message, "role") == "user" else asked
    return asked


def _choices_shown(choices: Sequence[str], prompt: str) -> dict[str, str]:
    """Where the solver shuffles and then can't read the reply, only the prompt has the reply's order."""
    listed, by_length = dict(zip(LETTERS, choices, strict=False)), sorted(choices, key=len, reverse=True)
    shown = {
        letter: next((each for each in by_length if f"\n{letter}) {each}\n" in f"{prompt}\n"), "")
        for letter in listed
    }
    return shown if sorted(shown.values()) == sorted(choices) else listed


def _key(target: Any, choices: Sequence[str], shown: Mapping[str, str]) -> str:
    """In the letters that were shown."""
    if not choices:
        return as_text(target)
    texts, letters = dict(zip(LETTERS, choices, strict=False)), {text: at for at, text in shown.items()}
    given = map(as_text, target if isinstance(target, list) else [target])
    return ", ".join(each if shown.get(each) == texts.get(each) else letters[texts[each]] for each in given)


def _reply(sample: Any) -> Reply:
    output = dig(sample, "output")
    answer, limit = dig(output, "choices", 0, "message"), text_at(sample, "limit", "type")
    if dig(sample, "error") or dig(output, "error"):
        return Reply(error=text_at(sample, "error", "message") or text_at(output, "error") or "It failed.")
    if dig(sample, "invalidation"):
        return Reply(error="It was marked as invalid in the log.")
    if answer is None and not dig(output, "completion"):
        return Reply(error=f"It reached its {limit} limit." if limit else "The log has no reply.")
    return Reply(
        text_at(output, "completion") or parts_of(answer, "text"),
        parts_of(answer, "reasoning"),
        input_tokens=count_at(output, "usage", "input_tokens"),
        output_tokens=count_at(output, "usage", "output_tokens"),
        model_version=text_at(output, "model"),
        finish_reason=finish_reason_of(text_at(output, "choices", 0, "stop_reason")[:200]),
    )


def _sample(file: str, sample: Any, headline: Any) -> Sample:
    id_, epoch = text_at(sample, "id"), count_at(sample, "epoch") or 1
    place = f'{file}, sample "{id_[:70]}"' + (f", epoch {epoch}" if epoch > 1 else "")
    limits.check_count(place, "epochs", epoch, 9999)
    given = dig(sample, "input")
    first = _asked(given)
    prompt = parts_of(_asked(dig(sample, "messages")), "text")
    choices = list(map(as_text, _entries(dig(sample, "choices"))))
    shown = _choices_shown(choices, prompt)
    judged = _under(text_at(headline, "scorer"), dig(sample, "scores") or {"": dig(sample, "score")})
    value = as_text(_under(text_at(headline, "name"), dig(judged, "value")))
    score = _GRADES.get(value.lower(), score_at(value))
    return Sample(
        place,
        id_,
        # Inspect numbers the samples of a task that gives no ids.
        position=id_ if re.fullmatch("[0-9]+", id_) else "",
        other_id=id_in(dig(sample, "metadata")),
        repeat=epoch,
        may_be_shuffled=True,
        images=images_in(first, dig(sample, "attachments")),
        prompt=prompt,
        question=given if isinstance(given, str) else parts_of(first, "text"),
        choices=shown,
        key=_key(dig(sample, "target"), choices, shown),
        reply=_reply(sample),
        seconds=number_at(sample, "output", "time"),
        choice=text_at(judged, "answer"),
        score=score,
        unread_verdict=f'the score "{value[:40]}"' if value and score is None else "",
    )
