"""Storing a person's answer or flag."""

import time
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.locales import Message
from seedui.scoring import scorer_of
from seedui.store import Change, Ledger, Responder, Response, Status, derived_id, response_id
from seedui.store.events import Event, FlagEvent
from seedui.study.assignment import Task, Work
from seedui.study.counting import was_to_see_image
from seedui.study.people.reveals import BrowserOrigin, RevealLevel, hand_over, revealed
from seedui.study.settings import Feedback

PAGE_SIGNS = ("copied", "pasted", "scripted")


class Answer(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    ticket: str
    choice: str | None = None
    """The letter as shown."""
    text: str | None = None
    """In place of `choice`, where the answer is typed."""
    seconds: float | None = Field(None, ge=0)
    timed_out: bool = False
    """In place of both, where the item's time limit ran out."""
    image_missing: bool = False
    """An image could not be shown. Then no answer is needed, and none counts."""
    confidence: int | None = Field(None, ge=1, le=5)
    unsure: bool | None = False
    shown_width: int | None = Field(None, ge=0, le=100_000)
    screen_width: int | None = Field(None, ge=0, le=100_000)
    tab_leaves: int = Field(0, ge=0, le=100_000)
    page_signs: list[str] = []
    """Those of `PAGE_SIGNS` are kept, and only in a study that sets `watch_page`."""


class Flag(BaseModel):
    ticket: str
    problem: Literal["unreadable", "unclear", "no_right_choice", "several_right", "wrong_key"]
    comment: str = Field("", max_length=1000)


def _stored_seconds(answer: Answer) -> float | None:
    return None if answer.seconds is None else round(answer.seconds, 3)


def _page_signs(work: Work, answer: Answer) -> str:
    return " ".join(sign for sign in PAGE_SIGNS if sign in answer.page_signs) if work.watches_page else ""


def is_second_try(answer: Answer, stored: Response) -> bool:
    """Whether the item was answered anew, as in a second window. A resent answer has the same time."""
    return stored.seconds != _stored_seconds(answer)


def _timed_out(ledger: Ledger, person: Responder, task: Task, answer: Answer) -> bool:
    if task.time_limit is None:
        if answer.timed_out:
            raise SeeduiError("This item has no time limit, so it can't time out. Send an answer.")
        return False
    if (seconds := answer.seconds) is None:
        # Items are fetched ahead, so the time on this one can't have begun before the last was answered.
        earlier = (each.answered_at for each in ledger.answers(person.responder_id).values())
        joined = ledger.responders[person.responder_id].created_at
        seconds = time.time() - max(joined, task.issued_at, *earlier)
    return answer.timed_out or seconds > task.time_limit


def feedback_on(work: Work, task: Task) -> Feedback:
    """The screening test's keys stay hidden, as the next person gets the same items."""
    if task.phase == "screening":
        return "none"
    return "instant" if task.phase == "practice" else work.feedback


def save_answer(
    change: Change, work: Work, person: Responder, origin: BrowserOrigin, task: Task, answer: Answer
) -> Response:
    """The stored response: the earlier one, where the person has answered this item before."""
    item, who, ledger = task.item, person.responder_id, change.ledger
    entry = (answer.choice if item.is_single_choice else answer.text) or ""
    # A page from before an upgrade tells of a missing image by its width alone.
    no_image = answer.image_missing or answer.shown_width == 0
    image_missing = no_image and was_to_see_image(ledger, person, item, task.phase)
    status: Status = "timeout" if _timed_out(ledger, person, task, answer) else "answered"
    if image_missing and not entry:
        status = "skipped"
    given = scorer_of(item).parse(task.shown, entry) if status == "answered" else None
    counted_as = ledger.same_as.get(item.fingerprint, item.fingerprint)
    if counted_as not in ledger.answers(who):
        hand_over(change, person, origin)
        response = Response(
            response_id(who, item.fingerprint),
            who,
            item.fingerprint,
            time.time(),
            choice=None,
            status=status,
            phase=work.phase(change, person, task),
            study=work.name,
            unsure=bool(answer.unsure),
            seconds=_stored_seconds(answer),
            shown_order=task.shown.order,
            shown_width=answer.shown_width,
            screen_width=answer.screen_width,
            feedback=feedback_on(work, task),
            assisted=revealed(ledger, person, origin, item.fingerprint) > RevealLevel.NOTHING,
            tab_leaves=answer.tab_leaves,
            page_signs=_page_signs(work, answer),
            confidence=answer.confidence if given else None,
            shown_hint=task.hint,
            image_missing=image_missing,
        )
        change.add_response(response.with_answer(item, given), item)
        work.answered(change, person)
    return ledger.answers(who)[counted_as]


def save_flag(
    change: Change, work: Work, person: Responder, origin: BrowserOrigin, item: Item, flag: Flag
) -> Event:
    who, ledger = person.responder_id, change.ledger
    if flag.problem == "wrong_key":
        answer = ledger.answers(who).get(item.fingerprint)
        told = answer is not None and (answer.feedback == "instant" or not work.name)
        if not told and revealed(ledger, person, origin, item.fingerprint) < RevealLevel.KEY:
            raise SeeduiError(Message("refusal.key_not_shown"))
    event_id = derived_id("f", who, item.fingerprint, flag.problem, flag.comment)
    change.add_event(
        FlagEvent(who, item.fingerprint, problem=flag.problem, comment=flag.comment, event_id=event_id)
    )
    return ledger.events[event_id]
