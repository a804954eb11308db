"""What the Audit page's grading does: the answers for a sitting, the owner's verdicts, and the judge."""

from typing import Any

from pydantic import BaseModel

from seedui.analysis.grading import DistinctAnswer
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.presentation import present
from seedui.models.batches import MOST_PER_SECOND
from seedui.models.forms import whole_number
from seedui.models.retry import Pace
from seedui.review import grades
from seedui.review.judge import JudgeRun
from seedui.store import verdicts
from seedui.web.access import Viewer
from seedui.web.site import Site

_SITTING = 500
"""The most answers that a page gets at once. Their items' keys count as seen."""


class _Stretch(BaseModel):
    name: str
    start: int = 0


class _SentGrade(BaseModel):
    item: str
    text: str
    accepted: frozenset[str]
    right: bool | None


class _SentGrades(BaseModel):
    verdicts: list[_SentGrade]


def sitting(site: Site, viewer: Viewer, form: dict[str, Any]) -> dict[str, Any]:
    asked, items = _Stretch.model_validate(form), site.dataset.by_fingerprint
    found = site.workspace.live.ask_now(grades.listed, asked.name, asked.start, _SITTING + 1)
    # Those from `live` may have no images.
    shown = [(item, each) for each in found[:_SITTING] if (item := items.get(each.item.fingerprint))]
    site.reveal(viewer, (item for item, _ in shown))
    cards = [_card(site, item, each, is_blind=asked.name == "sample") for item, each in shown]
    return {"cards": cards, "more": len(found) > _SITTING}


def _card(site: Site, item: Item, answer: DistinctAnswer, *, is_blind: bool) -> dict[str, Any]:
    mark = answer.mark
    return {
        "item": item.fingerprint,
        "question_id": item.question_id,
        "described": site.tickets.describe(item, present(item)),
        "text": answer.text,
        "accepted": sorted(answer.accepted),
        "right": mark.is_right if mark.by == "owner" else None,
        "marked": None if is_blind or mark.by not in ("judge", "rule") else mark._asdict(),
    }


def grade(site: Site, form: dict[str, Any]) -> dict[str, int]:
    """A verdict on an item that has changed since is left out, and does not hold up the others."""
    sent, items = _SentGrades.model_validate(form).verdicts, site.dataset.by_fingerprint
    kept = [grades.GivenVerdict(items[v.item], v.text, v.accepted, v.right) for v in sent if v.item in items]
    grades.add_grades(site.store, kept)
    return {"left_out": len(sent) - len(kept)}


def grow_sample(site: Site, size: str) -> None:
    with site.store.write() as change:
        verdicts.grow_sample(change, whole_number(size, "The sample's size") or 0)


def start_judge(site: Site, responder_id: str) -> None:
    if running := next((each for each in site.judging if each.progress.state == "running"), None):
        raise SeeduiError(f"{running.name} is judging. Stop it first, or wait for it.")
    endpoint, pace = site.endpoints.require(responder_id), Pace(most_per_second=MOST_PER_SECOND)
    site.judging.launch(JudgeRun(site.store, site.workspace.live, endpoint, pace))


def set_judge_aside(site: Site, name: str, *, undo: bool) -> None:
    for run in site.judging:
        if run.name == name and not undo:
            run.stop()
    with site.store.write() as change:
        verdicts.remove_judge(change, name, undo=undo)
