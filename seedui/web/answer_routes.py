"""The routes behind the answering page."""

import asyncio
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from seedui.analysis import own_score
from seedui.analysis.baseline import Tally
from seedui.errors import NotAllowed, NotFound, SeeduiError, StorageError
from seedui.items import plain_text
from seedui.items.screen_copies import SIDES, ScreenCopies
from seedui.markup import markdown_html
from seedui.models.outcomes import shown_name
from seedui.review.reranking import Reranker
from seedui.scoring import prepare, scorer_of
from seedui.scoring.replies.typed import LONGEST_ANSWER
from seedui.store import Change, Ledger, Responder
from seedui.store.marks import Marks
from seedui.study.assignment import Queue, Task
from seedui.study.people import answering, completion, joining, reveals
from seedui.study.prolific.payments import paid_code, return_codes
from seedui.study.prolific.sync import note_found
from seedui.study.study import Study
from seedui.web.access import Access
from seedui.web.calls import Call

Reply = dict[str, Any]

_MOST_ITEMS = 500
_WRITTEN_BY_OWNER = ("consent", "instructions", "contact")
_HEALTH_SECONDS = 3


class Receipts(BaseModel):
    ids: list[str] = Field(max_length=2000)


async def health(call: Call) -> Reply:
    # Through the writer, so that a database which is away is not called ok.
    try:
        async with asyncio.timeout(_HEALTH_SECONDS):
            await call.commit(lambda change: None)
    except TimeoutError as error:
        raise StorageError(
            f"The database took no write for {_HEALTH_SECONDS} seconds. Look for what holds a lock on it."
        ) from error
    await asyncio.to_thread(call.site.store.check_room)
    return {"status": "ok"}


async def welcome(call: Call) -> Reply:
    """What a newcomer is told before joining a study."""
    study = call.site.workspace.running_study()
    settings = study.settings
    told = {"title", "access", "consent", "instructions", "contact", "practice", "min_screen_width"}
    query = call.request.query_params
    linked = call.site.tickets.cohort(query.get("cohort_link", "")) or ""

    def prospects(change: Change) -> tuple[str, int]:
        cohort = joining.invited_cohort(change.ledger, query.get("invite", "")) or linked
        return study.newcomer_state(change.ledger, cohort), study.quota_for(cohort)

    state, quota = await call.commit(prospects, can_wait=True)
    return {
        **settings.model_dump(include=told),
        # Not which answers turn someone away, or lead to which cohort.
        "background": [
            {"question": each.question, "choices": each.choices, "required": each.needs_answer}
            for each in settings.background
        ],
        "wording": settings.wording,
        "html": {name: markdown_html(getattr(settings, name)) for name in _WRITTEN_BY_OWNER},
        "items": quota + settings.attention_checks,
        "typed": any(item.answers for item in study.sample),
        "screening": len(study.screening.items),
        "has_cohorts": bool(settings.cohorts),
        "minutes": settings.minutes(quota),
        "return_codes": {outcome: asdict(way) for outcome, way in return_codes(settings).items()},
        "state": state,
    }


async def join(call: Call) -> Reply:
    site, viewer = call.site, call.viewer
    application = await call.body(joining.Application)
    if (study := site.study) and not application.informal:
        person = await _join_study(call, study, application)
    else:
        if study:
            site.access.require(viewer, Access.OWNER)
        person = await call.commit(
            lambda change: joining.join_informally(change, application, viewer.browser, owner=viewer.owner)
        )
    if not person:
        return {"token": None, "link": None}
    await call.commit(lambda change: reveals.hand_over(change, person, viewer.origin), can_wait=True)
    token = site.access.token(person)
    return {"token": token, "link": call.link(token)}


async def _join_study(call: Call, study: Study, application: joining.Application) -> Responder | None:
    site = call.site
    linked = site.tickets.cohort(application.cohort_link)
    submission = None
    if site.prolific and not application.invite:
        who = joining.prolific_person_id(study.name, application.prolific_pid.strip())
        known = await call.commit(lambda change: change.ledger.responders.get(who), can_wait=True)
        submission = await site.prolific.check(application, known)

    def enter(change: Change) -> Responder | None:
        person = joining.join_study(change, study, application, call.viewer.browser, linked)
        if person and submission:
            note_found(change, person, submission)
        return person

    return await call.commit(enter, can_wait=True)


async def holder(call: Call) -> Reply:
    """Whose token this is. Unlike `next`, it holds no items for them: someone else may be at the browser."""

    def read(change: Change) -> Reply:
        known = change.ledger.responders.get(call.person.responder_id, call.person)
        return {
            "name": joining.shown_name(known, call.words),
            "answers": len(change.ledger.answers(known.responder_id)),
        }

    return await call.commit(read, can_wait=True)


async def name(call: Call) -> Reply:
    """A new token, since a token holds the name."""
    viewer, given = call.viewer, await call.body(joining.Naming)
    person = await call.commit(
        lambda change: joining.give_name(change, call.person, given, viewer.browser, owner=viewer.owner)
    )
    await call.commit(lambda change: reveals.hand_over(change, person, call.viewer.origin))
    return {"token": call.site.access.token(person)}


async def upcoming(call: Call) -> Reply:
    site, person, query = call.site, call.person, call.request.query_params
    count, subset = query.get("count", "1"), query.get("subset", "")
    if not (count.isascii() and count.isdigit() and len(count) < 10 and int(count)):
        raise SeeduiError("count must be a whole number, 1 or more.")
    if subset and subset not in site.dataset.subsets:
        raise SeeduiError(f"subset must be one of: {', '.join(site.dataset.subsets)}.")
    work = site.work_of(person)
    if study := site.study:
        live = site.workspace.live
        await site.workspace.derived("reranker", lambda: Reranker(site.store, study, live)).refresh()

    def read(change: Change) -> tuple[Queue, reveals.Looks, Reply]:
        # Outside a study nothing is held for a person, so looking at items stores nobody.
        if work.name:
            joining.admit(change, person)
        else:
            joining.check_may_work(change.ledger, person)
        queue = work.upcoming(change, person, min(int(count), _MOST_ITEMS), subset)
        site.workspace.versions.hand_out(change, [task.item for task in queue.tasks])
        ended = queue.state == "finished" and not subset
        more = running_score(call, change.ledger) if work.feedback == "instant" else {}
        if ended and work.feedback != "none":
            more = _score(call, change.ledger) | _against_models(call, change.ledger)
            more["unscored"] = own_score.unscored(change.ledger, site.dataset, person.responder_id)
        screened_out = queue.state == "turned_away" and study and study.settings.access == "prolific"
        if work.name and (ended or screened_out or (queue.state == "waiting" and queue.answered)):
            more |= _completion(call, change)
        if study and work.name and (quota := study.quota_of(person)) != study.quota:
            more["planned"] = quota + study.settings.attention_checks
        if site.endpoints and may_ask_live(call):
            more["live_models"] = [
                {"id": each.responder.responder_id, "name": shown_name(change.ledger, each)}
                for each in site.endpoints
            ]
        known = change.ledger.responders.get(person.responder_id, person)
        looks = reveals.seen(change.ledger, person, call.viewer.origin)
        return (
            queue,
            looks,
            more | {"name": joining.shown_name(known, call.words), "named": bool(joining.given_name(known))},
        )

    queue, looks, more = await call.commit(read, can_wait=True)
    return {
        "items": [_shown(call, task, looks) for task in queue.tasks],
        "done": queue.done,
        "state": queue.state,
        "answered": queue.answered,
        "total": queue.total,
        "feedback": work.feedback,
        **({} if work.name else {"subsets": site.dataset.subsets}),
        **_conditions(call),
        **more,
    }


def may_ask_live(call: Call) -> bool:
    """Whether the page offers live models, whose answers show beside a verdict."""
    work = call.site.work_of(call.person)
    return call.viewer.owner and not work.name and work.feedback == "instant"


def _conditions(call: Call) -> Reply:
    """What a person is told of their arm, if anything. Never its name, which may give the aim away."""
    if not (call.site.study and call.person.study):
        return {}
    arm = call.site.study.arm_of(call.person)
    told = arm.model_dump(include={"instructions", "image", "time_limit"}) | {"hint": bool(arm.model_hint)}
    if arm.instructions:
        told["html"] = markdown_html(arm.instructions)
    return {"conditions": told} if arm.instructions or not arm.is_plain else {}


def _shown(call: Call, task: Task, looks: reveals.Looks) -> Reply:
    study = call.site.study
    only_where_used = {
        "screening": task.phase == "screening",
        "hint": task.hint and scorer_of(task.item).display(task.shown, task.hint),
        "watched": call.site.work_of(call.person).watches_page,
        "asks_confidence": study and call.person.study and study.settings.confidence,
    }
    return {
        "ticket": call.site.tickets.issue(call.person, task),
        **call.site.tickets.describe(task.item, task.shown, call.root, call.words),
        "practice": task.phase == "practice",
        "assisted": reveals.level_of(looks, task.item.fingerprint) > reveals.RevealLevel.NOTHING,
        "time_limit": task.time_limit,
        **{name: value for name, value in only_where_used.items() if value},
    }


def _without_ungraded(counts: Reply) -> Reply:
    """Those counts are sent only where there are any."""
    return {name: value for name, value in counts.items() if value or "ungraded" not in name}


def _score(call: Call, ledger: Ledger) -> Reply:
    overall, subsets = own_score.tallies(ledger, call.site.dataset, call.person.responder_id)

    def counts(tally: Tally) -> Reply:
        return _without_ungraded(
            {"right": tally.right, "answered": tally.answered, "ungraded": tally.ungraded}
        )

    by_subset = {name: counts(tally) for name, tally in subsets.items()}
    return {"accuracy": overall.accuracy, "score": {**counts(overall), "subsets": by_subset}}


def _against_models(call: Call, ledger: Ledger) -> Reply:
    models = own_score.against_models(ledger, call.site.dataset, call.person.responder_id)
    return {"models": [_without_ungraded(asdict(each)) for each in models]}


def running_score(call: Call, ledger: Ledger) -> Reply:
    """In a study nothing is told of models before the end, as it could change how someone answers."""
    return _score(call, ledger) | ({} if call.person.study else _against_models(call, ledger))


def model_answers(ledger: Ledger, task: Task) -> list[Reply]:
    scorer = scorer_of(task.item)
    return [
        {
            "name": model.name,
            "answer": (given := ledger.marks.answer(response)) and scorer.display(task.shown, given),
            "correct": ledger.marks.mark(task.item, given).correct,
        }
        for model, response in own_score.model_answers(ledger, task.item)
    ]


def _completion(call: Call, change: Change) -> Reply:
    """The code, once every answer of this person is in the backup. Until then, the seconds left, if known."""
    site, who = call.site, call.person.responder_id
    assert site.study
    site.study.apply_rules(change, who, stopped=True)
    last = max((each.seq for each in change.ledger.answers(who).values()), default=0)
    if site.workspace.backup and not site.workspace.backed_up(last):
        seconds = site.workspace.backup.seconds_until(last)
        return {"completion": None, "completion_in": None if seconds is None else round(seconds)}
    completion.note_code_given(change, who, site.study.quota_of(call.person))
    return {"completion": asdict(paid_code(site.study.settings, change.ledger, who))}


def _verdict(marks: Marks, task: Task, answer: str | None) -> Reply:
    item, scorer, mark = task.item, scorer_of(task.item), marks.mark(task.item, answer)
    given = answer and scorer.display(task.shown, answer)
    return {
        **({"choice": given} if item.is_single_choice else {"text": given, "points": mark.score}),
        "correct": mark.correct,
        "key": scorer.display(task.shown, marks.key(item)),
    }


async def answer(call: Call) -> Reply:
    site, person = call.site, call.person
    given = await call.body(answering.Answer)
    work = site.work_of(person)
    task = site.tickets.task(person, given.ticket, work)

    if scorer_of(task.item).is_slow:
        await asyncio.to_thread(prepare, [(task.item, plain_text(given.text or "")[:LONGEST_ANSWER])])

    def store(change: Change) -> Reply:
        response = answering.save_answer(change, work, person, call.viewer.origin, task, given)
        reply: Reply = {
            "response_id": response.response_id,
            "backed_up": site.workspace.backed_up(response.seq),
        }
        if answering.is_second_try(given, response):
            reply["answered_before"] = True
        if isinstance(work, Study) and work.switch(change.ledger) == "closed":
            # The page holds items that it fetched ahead.
            reply["closed"] = True
        # With no answer to the item, there is nothing to set beside the key.
        tells = answering.feedback_on(work, task) == "instant" and response.status != "skipped"
        if tells and not work.name:
            reply["model_answers"] = model_answers(change.ledger, task)
        if tells:
            reply |= _verdict(change.ledger.marks, task, response.answer) | {"assisted": response.assisted}
        return reply | running_score(call, change.ledger) if work.feedback == "instant" else reply

    return await call.as_person(store)


async def flag(call: Call) -> Reply:
    site, person = call.site, call.person
    given = await call.body(answering.Flag)
    work = site.work_of(person)
    item = site.tickets.task(person, given.ticket, work).item
    event = await call.as_person(
        lambda change: answering.save_flag(change, work, person, call.viewer.origin, item, given)
    )
    return {"flag_id": event.event_id, "backed_up": site.workspace.backed_up(event.seq)}


async def receipts(call: Call) -> Reply:
    """Which of a person's acknowledged answers and flags are in the backup, and which a restart lost."""
    ids, who = (await call.body(Receipts)).ids, call.person.responder_id

    def look(change: Change) -> Reply:
        found: Reply = {"backed_up": [], "missing": []}
        for each in ids:
            response, event = change.ledger.by_id.get(each), change.ledger.events.get(each)
            row = response if response and response.responder_id == who else None
            if not (own := row or (event if event and event.subject == who else None)):
                found["missing"].append(each)
            elif call.site.workspace.backed_up(own.seq):
                found["backed_up"].append(each)
        return found

    return await call.as_person(look)


async def withdraw(call: Call) -> Reply:
    if refusal := await call.commit(lambda change: joining.ask_to_withdraw(change, call.person)):
        raise NotAllowed(refusal)
    if call.site.workspace.backup:
        # Or a wiped disk would bring them back from the backup, after they were told otherwise.
        await asyncio.to_thread(call.site.workspace.backup.flush)
    return {"withdrawn": True}


async def ticket(call: Call) -> Reply:
    """A ticket for an item of one's own choosing, as on the Compare page."""
    site = call.site
    if site.work_of(call.person).name:
        raise NotAllowed("In a study, items come from /api/v1/next.")
    if not (item := site.dataset.by_id.get(call.request.query_params.get("question_id", ""))):
        raise NotFound("No item has this question_id.")
    await call.commit(lambda change: site.workspace.versions.hand_out(change, [item]))
    return {"ticket": site.tickets.issue(call.person, Task(item))}


async def image(call: Call) -> Response:
    name, side = call.request.scope["path"].rpartition("/")[2], call.request.query_params.get("side")
    if not (source := call.site.tickets.image(name)):
        raise NotFound("No image has this name.")
    if side is not None and side not in map(str, SIDES):
        raise SeeduiError(f"side must be one of: {', '.join(map(str, SIDES))}.")
    try:
        if side:
            copies = call.site.workspace.derived("screen copies", ScreenCopies)
            picture = await copies.fitted(name, source, int(side))
        else:
            picture = await asyncio.to_thread(source.read)
    except SeeduiError as error:
        call.site.warn_once(str(error))
        raise NotFound("This image can't be read. The server's log says why.") from error
    return Response(
        picture.data, media_type=picture.media_type, headers={"cache-control": "private, max-age=86400"}
    )
