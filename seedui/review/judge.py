"""A judge's run: it reads the replies that the rules could not, then grades each distinct answer once."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from seedui.analysis.figures import Figures
from seedui.analysis.grading import DistinctAnswer, grading_sample, ungraded_answers, unread_replies
from seedui.analysis.live import LiveFigures
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.presentation import Presentation, Shown, present
from seedui.models import request
from seedui.models.batches import CallBatch, RunProgress
from seedui.models.client import Client, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Fault, Scrubber, quoted
from seedui.models.retry import Pace
from seedui.review import judge_prompts as prompts
from seedui.scoring import prepare
from seedui.scoring.replies.final import without_asides
from seedui.store import Change, Ledger, Response, Store, derived_id
from seedui.store.credentials import public_fields
from seedui.store.events import JudgeEvent
from seedui.store.responses import CUT
from seedui.store.verdicts import add_judge, add_reading, add_verdict
from seedui.wording import count

_UNREADABLE_TO_END = 10
"""Replies with no readable one before them."""


@dataclass(frozen=True)
class UnreadReply:
    item: Item
    responses: Sequence[Response]
    """All that have these words, to the same order of choices."""

    @property
    def shown(self) -> Shown:
        return present(self.item, Presentation(self.responses[0].shown_order))


JudgeCall = UnreadReply | DistinctAnswer


@dataclass(frozen=True)
class JudgeWork:
    replies: Sequence[UnreadReply]
    answers: Sequence[DistinctAnswer]
    withheld: int
    """The answers that speak to a grader, which only the owner grades."""

    @property
    def calls(self) -> int:
        return len(self.replies) + len(self.answers)

    @property
    def sentence(self) -> str:
        tasks = [f"read {count(len(self.replies), 'reply', 'replies')}"] if self.replies else []
        tasks += [f"grade {count(len(self.answers), 'answer')}"] if self.answers else []
        said = f"A judge needs {count(self.calls, 'call')}, to {' and '.join(tasks)}."
        if more := sum(not each.item.choices for each in self.replies):
            said += f" Grading what it reads takes up to {more:,} more."
        return " ".join(filter(None, (said if tasks else "A judge has nothing to do.", self.left_out)))

    @property
    def left_out(self) -> str:
        if not self.withheld:
            return ""
        return f"Left for you, as it speaks to the grader: {count(self.withheld, 'answer')}."


def open_work(figures: Figures) -> tuple[list[tuple[Item, Response]], list[DistinctAnswer]]:
    answers = figures.answers
    # The judge's agreement with the owner takes both of their verdicts on the sample.
    checked = (
        each
        for each in grading_sample(answers).answers
        if each.mark.by == "owner" and not answers.marks.judges_verdict(each.item, each.text)
    )
    return unread_replies(answers), [*ungraded_answers(answers), *checked]


def _words(row: dict) -> str:
    """None of a reply that was cut off, which has not come to its answer."""
    return "" if row["finish_reason"] == CUT else without_asides(row["reply"] or row["reasoning"] or "")


def judge_work(store: Store, unread: list[tuple[Item, Response]], answers: list[DistinctAnswer]) -> JudgeWork:
    """The calls for what `open_work` found."""
    by_id = {response.response_id: (item, response) for item, response in unread}
    alike = defaultdict(list)
    for row in store.response_rows(by_id):
        if (words := _words(row)) and not prompts.speaks_to_grader(words):
            item, response = by_id[row["response_id"]]
            alike[derived_id("", item.fingerprint, response.shown_order, words)].append(response)
    replies = [UnreadReply(by_id[each[0].response_id][0], each) for each in alike.values()]
    safe = [each for each in answers if not prompts.speaks_to_grader(each.text)]
    return JudgeWork(replies, safe, len(answers) - len(safe))


def judges(ledger: Ledger) -> dict[str, bool]:
    """By name, whether its verdicts count. They don't while the owner has set it aside."""
    return {each.name: each.subject in ledger.marks.judges for each in ledger.events_of(JudgeEvent)}


class JudgeRun(CallBatch[JudgeCall]):
    def __init__(self, store: Store, live: LiveFigures, endpoint: Endpoint, pace: Pace) -> None:
        super().__init__(endpoint, pace)
        self.name, self._store, self._live = endpoint.name, store, live
        with store.read() as ledger:
            if not judges(ledger).get(self.name, True):
                raise SeeduiError(
                    f"The judge {self.name} is set aside. Bring it back first, or give this one another name."
                )
        self.work = self._find_work()
        self._take_up(self.work.replies or self.work.answers)
        self._unreadable = 0
        self.progress = RunProgress(self.work.calls, 0, 0)

    def summary(self) -> str:
        return self.progress.summary(done="judged")

    def _find_work(self) -> JudgeWork:
        return judge_work(self._store, *self._live.ask_now(open_work))

    def _take_up(self, calls: Sequence[JudgeCall]) -> None:
        """In a random order, so that two runs at once seldom make the same call."""
        self._todo = random.sample(calls, len(calls))

    async def _ask_all(self, client: Client) -> None:
        await super()._ask_all(client)
        if self.work.replies and not self.is_stopping:
            self.work = await asyncio.to_thread(self._find_work)
            self._take_up(self.work.answers)
            self._update(total=self.progress.answered + self.progress.failed + len(self._todo))
            await super()._ask_all(client)

    async def _work(self, client: Client, queue: Iterator[JudgeCall]) -> None:
        await super()._work(client, filter(self._is_still_open, queue))

    def _is_still_open(self, call: JudgeCall) -> bool:
        """Another run may have done it meanwhile, or its responder may have been erased."""
        with self._store.read() as ledger:
            if isinstance(call, UnreadReply):
                ids = (each.response_id for each in call.responses)
                is_open = any(each in ledger.by_id and each not in ledger.marks.readings for each in ids)
            else:
                is_open = not ledger.marks.judges_verdict(call.item, call.text)
        if not is_open:
            self._update(total=self.progress.total - 1)
        return is_open

    def _subject(self, call: JudgeCall) -> tuple[str, str]:
        return call.responses[0].response_id if isinstance(call, UnreadReply) else call.answer_id, ""

    def _reply(self, call: UnreadReply) -> str:
        rows = self._store.response_rows(each.response_id for each in call.responses)
        return next(map(_words, rows), "")

    async def _message(self, client: Client, call: JudgeCall) -> request.Sendable:
        if isinstance(call, UnreadReply):
            return request.TextMessage(prompts.reading_prompt(call.item, call.shown, self._reply(call)))
        return request.TextMessage(prompts.grading_prompt(call.item, call.accepted, call.text))

    async def _save(self, client: Client, call: JudgeCall, result: Completion | Fault) -> None:
        if isinstance(result, Fault):
            return self._count(str(result))
        try:
            await asyncio.to_thread(self._store_outcome, client, call, result)
        except prompts.BadJudgeReply:
            self._count_unreadable(call, result)
        except SeeduiError as error:
            self._end(str(error))
        else:
            self._count()
            for change in client.changes:
                self._note(f"{change}.")

    def _store_outcome(self, client: Client, call: JudgeCall, result: Completion) -> None:
        scrub = Scrubber(self.endpoint).reply
        add = self._outcome(call, scrub(_said(result)))
        sent = request.parameters(self.endpoint, client.adjustments, stream=False)
        settings = public_fields({"model": self.endpoint.model, **sent})

        def write(change: Change) -> None:
            add(change, add_judge(change, self.name, scrub(result.model_version), prompts.PROMPTS, settings))

        self._store.submit(write).result()

    def _outcome(self, call: JudgeCall, said: str) -> Callable[[Change, str], None]:
        """What stores it, given the judge's id."""
        if isinstance(call, DistinctAnswer):
            right = prompts.verdict_in(said)
            return lambda change, judge: add_verdict(
                change, call.item, call.text, right, accepted=call.accepted, judge=judge
            )
        answer = prompts.reading_in(said, call.item, call.shown, self._reply(call))
        prepare([(call.item, answer)])

        def add(change: Change, judge: str) -> None:
            for response in call.responses:
                add_reading(change, response, answer, judge=judge)

        return add

    def _count_unreadable(self, call: JudgeCall, result: Completion) -> None:
        wanted = "ANSWER: …" if isinstance(call, UnreadReply) else "VERDICT: right or wrong"
        fault = "was cut off" if result.is_cut_off else f'had no line "{wanted}"'
        self._count(f"The judge's reply {fault}.")
        self._unreadable += 1
        if self._unreadable >= _UNREADABLE_TO_END and not self.progress.answered:
            self._end(
                f"None of the first {_UNREADABLE_TO_END} replies of {self.name} could be read. The last "
                f"{fault} ({quoted(self.endpoint, result.text or 'empty')}). Check its token cap, or "
                "choose a stronger model."
            )


def _said(result: Completion) -> str:
    """Of a reply that was cut off, only the finished lines."""
    if result.is_cut_off:
        return result.text.rpartition("\n")[0]
    return result.reasoning if result.is_all_reasoning else result.text
