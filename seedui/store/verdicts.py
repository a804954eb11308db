"""Storing verdicts, a judge's readings and the grading sample. `Marks` says which of them stand."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.store.change import Change, storable
from seedui.store.events import GradingSampleEvent, JudgeEvent, JudgeRemovalEvent, ReadingEvent, VerdictEvent
from seedui.store.ids import derived_id, new_id
from seedui.store.ledger import Ledger, Snapshot
from seedui.store.marks import answer_id, key_ids
from seedui.store.responses import Response


def add_judge(
    change: Change,
    name: str,
    version: str,
    prompts: Mapping[str, str],
    settings: Mapping[str, Any] | None = None,
) -> str:
    """The judge's id, which is the same each time. `settings` are published, so they hold no address."""
    name, version, settings = storable(name), storable(version), dict(settings or {})
    id_ = derived_id("j", name, version, json.dumps([prompts, settings], sort_keys=True))
    change.add_event(
        JudgeEvent(id_, name=name, version=version, prompts=dict(prompts), settings=settings, event_id=id_)
    )
    return id_


def remove_judge(change: Change, name: str, *, undo: bool = False) -> None:
    """Its verdicts and readings stay stored, so bringing it back costs no call."""
    names = sorted({each.name for each in change.ledger.events_of(JudgeEvent)})
    if name not in names:
        known = f"Name one of: {', '.join(names)}." if names else "None has been run here."
        raise SeeduiError(f'No judge is called "{name}". {known}')
    change.add_event(JudgeRemovalEvent(name=name, removed=not undo))


def add_verdict(
    change: Change, item: Item, answer: str, right: bool | None, *, accepted: Iterable[str], judge: str = ""
) -> None:
    """`accepted` is the key that the grader was shown. With None, the owner takes their verdict back."""
    if item.choices:
        raise SeeduiError(f"Item {item.question_id} has choices, so it takes no verdict. Rule on its key.")
    at, id_, keys = item.fingerprint, answer_id(item, answer), key_ids(item, accepted)
    event_id = derived_id("v", judge, at, id_, *keys) if judge else new_id()
    change.add_event(
        VerdictEvent(fingerprint=at, answer=id_, right=right, keys=keys, judge=judge, event_id=event_id)
    )


def add_reading(change: Change, response: Response, answer: str | None, *, judge: str) -> None:
    """`answer` is a letter in the dataset's order or a typed answer, and None where the reply gives none."""
    change.add_event(
        ReadingEvent(
            response.responder_id,
            response.fingerprint,
            response_id=response.response_id,
            answer=storable(answer) if answer else None,
            judge=judge,
            event_id=derived_id("e", judge, response.response_id),
        )
    )


def sample_draw(record: Ledger | Snapshot) -> tuple[str, int]:
    """The grading sample's seed, and its size for each row. The size is 0 where none was drawn."""
    draws = record.events_of(GradingSampleEvent)
    return (draws[0].seed, max(each.size for each in draws)) if draws else ("", 0)


def grow_sample(change: Change, size: int) -> None:
    """It is never drawn anew, so nobody can fish for a good one."""
    seed, drawn = sample_draw(change.ledger)
    if size < 1:
        raise SeeduiError(f"The sample's size is {size}. Give a number from 1 up, such as 100.")
    if size < drawn:
        raise SeeduiError(
            f"The sample has {drawn} answers from each row and can only grow. Give {drawn} or more."
        )
    if size > drawn:
        change.add_event(GradingSampleEvent(seed=seed or new_id(), size=size))
