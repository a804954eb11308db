"""The rulings, verdicts, readings and grading sample in a release, without which its figures would differ."""

from collections import Counter
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field, JsonValue, NonNegativeInt

from seedui.analysis.answers import Answers
from seedui.analysis.grading import distinct_answers
from seedui.analysis.keys import current_rulings
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.store import Change
from seedui.store.change import storable
from seedui.store.events import GradingSampleEvent, RulingEvent
from seedui.store.verdicts import add_judge, add_reading, add_verdict, sample_draw
from seedui.wording import count, listed


class _Released(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _ReleasedRuling(_Released):
    fingerprint: str
    accepted: list[str]
    ruled_at: str


class _Judge(_Released):
    name: str
    version: str
    prompts: dict[str, str]
    settings: dict[str, JsonValue]


class _Verdict(_Released):
    fingerprint: str
    text: str
    right: bool
    accepted: list[str]
    judge: str = ""
    """Empty for the authors."""


class _Reading(_Released):
    responder_id: str
    fingerprint: str
    answer: str | None
    judge: str


class ReleasedGrades(_Released):
    rulings: list[_ReleasedRuling] = []
    judges: dict[str, _Judge] = {}
    verdicts: list[_Verdict] = []
    readings: list[_Reading] = []
    sample_seed: str = Field(default="", pattern="^[0-9a-f]*$")
    sample_size: NonNegativeInt = 0

    @classmethod
    def of(cls, answers: Answers, ids: Mapping[str, str]) -> "ReleasedGrades":
        """Only on answers that the release holds, so that nothing stays of someone who has gone."""
        snapshot, marks = answers.snapshot, answers.marks
        verdicts = [
            _Verdict(
                fingerprint=each.item.fingerprint,
                text=each.text,
                right=bool(given.right),
                accepted=sorted(each.accepted),
                judge=given.judge,
            )
            for each in distinct_answers(answers, answers.marked_by != "rule")
            for given in (
                marks.judges_verdict(each.item, each.text),
                marks.owners_verdict(each.item, each.text),
            )
            if given
        ]
        readings = [
            _Reading(
                responder_id=ids[each.responder_id],
                fingerprint=each.fingerprint,
                answer=read.answer,
                judge=read.judge,
            )
            for each in answers.responses
            if each.status == "unparsed" and (read := marks.readings.get(each.response_id))
        ]
        judges = {each.judge for each in verdicts} | {each.judge for each in readings}
        seed, size = sample_draw(snapshot)
        return cls(
            rulings=[
                _ReleasedRuling(fingerprint=at, accepted=sorted(each.accepted), ruled_at=each.ruled_at)
                for at, each in current_rulings(snapshot, snapshot.dataset).items()
            ],
            judges={id_: _Judge(**vars(each)) for id_, each in marks.judges.items() if id_ in judges},
            verdicts=verdicts,
            readings=readings,
            sample_seed=seed,
            sample_size=size,
        )

    def add_to(self, change: Change, ids: Mapping[str, str], *, has_study: bool) -> list[str]:
        """Returns notes. `ids` gives each responder's id here. Whatever the owner decided here stands."""
        ledger, items = change.ledger, change.dataset.by_fingerprint
        marks, start, clashes, held = ledger.marks, ledger.seq, 0, 0
        for ruling in self.rulings:
            if not (item := items.get(ruling.fingerprint)):
                continue
            if item.fingerprint in marks.keys:
                clashes += marks.keys[item.fingerprint] != set(ruling.accepted)
            elif has_study:
                held += 1
            else:
                change.add_event(_ruling_event(item, ruling))
        judges = {
            id_: add_judge(change, each.name, each.version, each.prompts, each.settings)
            for id_, each in self.judges.items()
        }
        if unknown := {each.judge for each in self.readings} - set(judges) or {
            each.judge for each in self.verdicts
        } - {"", *judges}:
            raise SeeduiError(
                f'release.json names the judge "{min(unknown)}" and does not list it. Export it again.'
            )
        for verdict in self.verdicts:
            if not (item := items.get(verdict.fingerprint)) or item.choices:
                continue
            here = (marks.judges_verdict if verdict.judge else marks.owners_verdict)(item, verdict.text)
            if here:
                clashes += here.right != verdict.right
            else:
                judge = judges.get(verdict.judge, "")
                add_verdict(change, item, verdict.text, verdict.right, accepted=verdict.accepted, judge=judge)
        for reading in self.readings:
            item = items.get(reading.fingerprint)
            response = ledger.answers(ids.get(reading.responder_id, "")).get(reading.fingerprint)
            if (
                item
                and response
                and response.status == "unparsed"
                and response.response_id not in marks.readings
            ):
                _check(item, [reading.answer] if reading.answer else [])
                add_reading(change, response, reading.answer, judge=judges[reading.judge])
        seed, size = sample_draw(ledger)
        if self.sample_size > size and seed in ("", self.sample_seed):
            change.add_event(GradingSampleEvent(seed=self.sample_seed, size=self.sample_size))
        notes, added = [], Counter(each.kind for each in ledger.events.values() if each.seq > start)
        if kinds := [
            count(number, kind) for kind in ("ruling", "verdict", "reading") if (number := added[kind])
        ]:
            notes.append(f"From the release, and now in every figure: {listed(kinds)}.")
        if clashes:
            left = count(clashes, "ruling or verdict", "rulings or verdicts")
            notes.append(f"Left out, as it was decided otherwise here: {left}.")
        if held:
            notes.append(
                f"Left out, as a study is run here: the release's {count(held, 'ruling')} on keys. "
                "`seedui errata import` applies its errata.csv."
            )
        return notes


def _check(item: Item, answers: list[str]) -> None:
    for answer in answers:
        if not answer.strip() or (item.is_single_choice and answer not in set(item.letters)):
            raise SeeduiError(
                f'release.json has "{answer[:40]}" for item {item.question_id}, which is no answer to it. '
                "Export it again."
            )


def _ruling_event(item: Item, ruling: _ReleasedRuling) -> RulingEvent:
    _check(item, ruling.accepted)
    return RulingEvent(
        fingerprint=item.fingerprint,
        accepted="".join(sorted(ruling.accepted)) if item.is_single_choice else "",
        answers=[] if item.is_single_choice else sorted(map(storable, ruling.accepted)),
        author="release",
        reason="",
        ruled_at=storable(ruling.ruled_at),
    )
