"""One model answers many items. Each answer is stored as it comes, so a run can be cut off anywhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.models import cuts, outcomes, request, resuming
from seedui.models.batches import MOST_PER_SECOND, BatchThreads, CallBatch, RunProgress
from seedui.models.client import Client, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Fault
from seedui.models.prompts import prompt_of
from seedui.models.retry import DEFAULT_CONCURRENCY, Pace
from seedui.models.run_plan import PLAIN_RUN, PlannedCall, RunPlan, Selection, unanswered
from seedui.store import Change, Reply, Store
from seedui.store.events import CutEvent
from seedui.store.responses import Provenance
from seedui.wording import count

_VERSION_FIELDS = {
    "model_version": ("model version", "The score may mix two models."),
    "system_fingerprint": ("system fingerprint", "Its set-up differs between calls, and answers may too."),
}


class _VersionWatch:
    def __init__(self, earlier: Iterable[Provenance]) -> None:
        self._first = dict.fromkeys(_VERSION_FIELDS, "")
        for said in earlier:
            self._first = {name: value or getattr(said, name) for name, value in self._first.items()}

    def warnings(self, reply: Reply) -> Iterator[str]:
        """Each field warns once, since a provider may have dozens of fingerprints."""
        for name, first in list(self._first.items()):
            now = getattr(reply, name)
            if not first:
                self._first[name] = now
            elif now and now != first:
                del self._first[name]
                what, meaning = _VERSION_FIELDS[name]
                yield f"The server's {what} changed within the run, from {first} to {now}. {meaning}"


def _reopen_cuts(change: Change, endpoint: Endpoint, calls: Sequence[PlannedCall]) -> int:
    """Earlier releases scored a reply as wrong where the server cut it. Those in this run are asked again."""
    ledger, model = change.ledger, endpoint.responder
    if cuts.token_cap(model.details.settings):
        return 0
    reopened = 0
    for variant in {call.variant for call in calls}:
        who = variant.responder_id(model.responder_id) if variant else model.responder_id
        asked = {call.item.fingerprint for call in calls if call.variant == variant}
        found = cuts.unmarked_cuts(ledger.answers(who).values(), ledger.provenance, None)
        if any(each.fingerprint in asked for each in found):
            change.add_event(CutEvent(who, responses=[each.response_id for each in found]))
            reopened += sum(each.fingerprint in asked for each in found)
    return reopened


class Run(CallBatch[PlannedCall]):
    _ALL_REFUSED = "It has refused every item: check the settings, and that it takes images."

    def __init__(
        self, store: Store, endpoint: Endpoint, items: Sequence[Item], pace: Pace, plan: RunPlan = PLAIN_RUN
    ) -> None:
        super().__init__(endpoint, pace)
        endpoint.check_can_answer(items)
        calls, endpoint = plan.calls(items), resuming.resume(store, endpoint)
        self.endpoint, self.items, self.plan = endpoint, items, plan
        self._store = store
        who = endpoint.responder.responder_id
        with store.write() as change:
            reopened = _reopen_cuts(change, endpoint, calls)
        with store.read() as ledger:
            self.name = outcomes.shown_name(ledger, endpoint)
            self._adjustments = outcomes.adjustments(ledger, endpoint)
            known = ledger.responders.get(who)
            self._has_worked = bool(ledger.answers(who))
            missing = unanswered(ledger, who, calls)
            own = {who, *(variant.responder_id(who) for variant in {c.variant for c in calls} if variant)}
            stored = [each for each in ledger.responses if each.responder_id in own]
            self._versions = _VersionWatch(
                filter(None, (ledger.provenance.get(r.response_id) for r in stored))
            )
        # Items that failed before go last, so that they can never keep the rest from being asked.
        tries = Counter(each.fingerprint for each in stored if each.status == "error")
        self._todo = sorted(missing, key=lambda call: tries[call.item.fingerprint])
        self._is_known = known is not None
        earlier = len(calls) - len(self._todo)
        self.progress = RunProgress(len(calls), earlier, earlier, plan != PLAIN_RUN)
        if reopened:
            self._note(f"Asking again for {count(reopened, 'reply', 'replies')} that the server had cut.")
        if self._todo and not endpoint.settings.detail and endpoint.form != prompt_of(endpoint.prompt):
            self._note(
                f"{self.name} goes on sending images as it did under an earlier seedui. To send them as "
                f"{endpoint.prompt} does, run it under another name."
            )

    async def _message(self, client: Client, call: PlannedCall) -> request.Sendable:
        return await client.prepare(*call)

    def _subject(self, call: PlannedCall) -> tuple[str, str]:
        """One bad image fails all of its items, so they count as one. An item with none counts alone."""
        return call.item.fingerprint, call.item.image_id if self.endpoint.settings.image else ""

    async def _save(self, client: Client, call: PlannedCall, result: Completion | Fault) -> None:
        try:
            stored, reply = await outcomes.save(self._store, self.endpoint, call, result, client.adjustments)
        except SeeduiError as error:
            self._end(str(error))
            return
        self._count(reply.error if stored.status == "error" else None)
        if stored.status != "error":
            for change in client.changes:
                self._note(f"{change}.")
            if isinstance(result, Completion) and result.is_image_shrunk:
                self._note(f"{outcomes.SHRUNK.capitalize()}.")
            if remark := outcomes.remark(stored, reply):
                self._note(remark)
            for warning in self._versions.warnings(reply):
                self._note(warning)


class Runs(BatchThreads[Run]):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    def start(
        self,
        endpoint: Endpoint,
        selection: Selection,
        concurrency: int = DEFAULT_CONCURRENCY,
        plan: RunPlan = PLAIN_RUN,
    ) -> Run:
        pace = Pace(concurrency, most_per_second=MOST_PER_SECOND)
        return self.launch(Run(self._store, endpoint, selection.items(self._store), pace, plan))
