"""Turns harnesses' runs into models' responses. Rotations and repeats become the model's variants."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from seedui.analysis.answers import Answers
from seedui.analysis.model_scores import model_scores, tally_alone
from seedui.errors import SeeduiError
from seedui.importers.batch import Batch, ImportedResponse, as_share
from seedui.importers.files import OnDisk
from seedui.importers.harness.agreement import shown_order
from seedui.importers.harness.matching import Matched, Pairs
from seedui.importers.harness.notes import run_notes
from seedui.importers.harness.run import HarnessRun, ReportedScore, Sample
from seedui.importers.summary import ImportedResponder
from seedui.items import Dataset, Item, plain_text
from seedui.items.images import Spool
from seedui.items.presentation import Presentation, present
from seedui.models.prompts import PROMPTS, prompt_text
from seedui.scoring import scorer_of
from seedui.store import (
    Details,
    Reply,
    Responder,
    Response,
    Snapshot,
    Status,
    Store,
    Variant,
    derived_id,
    response_id,
)
from seedui.store.change import storable
from seedui.store.events import Event

_UNSTATED, _OWN = "not stated", "custom"


class HarnessImporter:
    """The models of any number of runs."""

    def __init__(self, store: Store, name: str | None, spool: Spool) -> None:
        self.batches: dict[str, Batch] = {}
        self.variants: dict[str, Batch] = {}
        self.notes: list[str] = []
        self._store = store
        self._name = name
        self._spool = spool
        self._now = time.time()
        self._tasks: dict[str, set[str]] = defaultdict(set)

    def add(
        self, run: HarnessRun, matched: Matched, report: ReportedScore | None, group: ReportedScore | None
    ) -> None:
        """`group` is the score of the benchmark, where the harness runs each of its subsets as a task."""
        harness = run.origin.harness
        # A run that was resumed, or given with its unjudged files, has an item more than once.
        variants = _by_variant(sorted(matched.pairs, key=lambda pair: _failed(pair[0])))
        found = variants.pop(None)
        if not found:
            raise SeeduiError(
                f"{run.file} holds only rotated copies of the items, or later repeats. Name the whole run."
            )
        model = storable(report.model if report and report.model else run.model)
        details: dict[str, Any] = {
            "harness": harness,
            "model": model,
            "prompt": _prompt(found),
            "imported": True,
        }
        batch = self._batch(run, found, details)
        self._note_score(batch, run.origin.task, report, group)
        batch.entries += (self._entry(batch.responder.responder_id, *pair) for pair in found)
        if strangers := len(matched.pairs) - matched.found - len(matched.unsure):
            batch.skipped["for items that are not in this dataset"] += strangers
        if matched.unsure:
            batch.skipped["that fit more than one item"] += len(matched.unsure)
        for each in sorted(filter(None, variants)):
            variant = each.responder(batch.responder)
            own = self.variants.setdefault(variant.responder_id, Batch(variant, run.file, harness))
            own.entries += (self._entry(variant.responder_id, *pair) for pair in variants[each])
        with self._store.read() as ledger:
            earlier = dict(ledger.answers(batch.responder.responder_id))
        self.notes += (f"{batch.responder.name}: {note}" for note in run_notes(run, matched, report, earlier))

    def _note_score(
        self, batch: Batch, task: str, report: ReportedScore | None, group: ReportedScore | None
    ) -> None:
        """One task's score is not that of a model which ran several."""
        tasks, details = self._tasks[batch.responder.responder_id], batch.responder.details
        tasks.add(task)
        if len(tasks) > 1:
            details = replace(details, reported_score=as_share(group.score) if group else None)
        elif report and as_share(report.score) is not None:
            details = replace(details, reported_score=report.score)
        batch.responder = replace(batch.responder, details=details)

    def _batch(self, run: HarnessRun, found: Sequence[tuple[Sample, Item]], details: dict[str, Any]) -> Batch:
        """The model that these replies belong to. Other replies to the same items make another model."""
        label = self._name or details["model"]
        replies = _first_replies([(item, sample.reply) for sample, item in found if not _failed(sample)])

        def fits(who: str) -> bool:
            return all(replies.get(item, reply) == reply for item, reply in self._replies(who).items())

        with self._store.read() as ledger:
            removed = ledger.directory.stored.keys() - ledger.responders.keys()
            alike = [each for each in ledger.responders.values() if _same_source(each.details, details)]
        twins = [each for each in alike if fits(each.responder_id)]
        for number in count(1):
            who = derived_id("m", "import", run.origin.harness, label, details["prompt"], str(number))
            if who not in removed and fits(who):
                break
        # One that was renamed to this label has the id of its first.
        who = next((each.responder_id for each in twins if each.name == label), who)
        if who not in self.batches:
            with self._store.read() as ledger:
                known = ledger.responders.get(who)
                taken = {each.name for each in ledger.responders.values()}
            taken |= {batch.responder.name for batch in self.batches.values()}
            others = (f"{label} ({run.origin.harness}{f', run {n}' if n > 1 else ''})" for n in count(number))
            name = (
                known.name
                if known
                else label
                if label not in taken
                else next(n for n in others if n not in taken)
            )
            if not known and name != label:
                self.notes.append(f'There is another "{label}" already, so this one is "{name}".')
            if not known and twins:
                self.notes.append(
                    f'"{name}" is a second model beside "{twins[0].name}", whose replies it agrees with. To '
                    "keep one, remove the other: on the Models page, or with `seedui remove`."
                )
            responder = Responder(who, "model", name, details=Details.from_json(details))
            self.batches[who] = Batch(responder, run.file, run.origin.harness)
        return self.batches[who]

    def _replies(self, who: str) -> dict[str, str]:
        with self._store.read() as ledger:
            stored = {each.response_id: item for item, each in ledger.answers(who).items()}
        entries = self.batches[who].entries if who in self.batches else []
        loaded = ((each.item, each.reply.load()) for each in entries)
        waiting = _first_replies([(item, reply) for item, reply in loaded if not reply.error])
        return waiting | {
            stored[id_]: plain_text(each.reply) for id_, each in self._store.replies(stored).items()
        }

    def _entry(self, who: str, sample: Sample, item: Item) -> ImportedResponse:
        order, theirs = shown_order(sample, item), storable(sample.choice.strip()[:40])
        response = Response(
            response_id(who, item.fingerprint),
            who,
            item.fingerprint,
            self._now,
            None,
            seconds=round(sample.seconds, 3) if sample.seconds and sample.seconds > 0 else None,
            shown_order=order,
            time_unknown=True,
            harness_choice=dict(zip(item.letters, order, strict=False)).get(theirs, theirs) or None,
            harness_correct=None if sample.score is None else sample.score == 1,
        )
        if _failed(sample):
            response = response._replace(response_id=derived_id("x", who, item.fingerprint), status="error")
        else:
            shown = present(item, Presentation(order))
            answer = scorer_of(item).read(shown, sample.reply.reply if sample.reply else sample.choice)
            status: Status = "answered" if answer else "unparsed"
            response = response.with_answer(item, answer)._replace(status=status)
        return ImportedResponse(response, item, OnDisk(self._spool, sample.reply or Reply()))


def without_unjudged_copies(run: HarnessRun) -> HarnessRun:
    """A run's folder has each reply twice: as it came, and with the harness's verdict."""
    judged = {(each.identity, each.repeat) for each in run.samples if each.score is not None or each.choice}
    failed = {(each.identity, each.repeat): each.reply for each in run.samples if _failed(each)}
    kept = []
    for sample in run.samples:
        key = sample.identity, sample.repeat
        if sample.score is not None or sample.choice or key not in judged:
            # evalscope notes a failed call only in the unjudged copy.
            is_blank = not (sample.reply and sample.reply.reply)
            kept.append(replace(sample, reply=failed[key]) if key in failed and is_blank else sample)
    return replace(run, samples=kept)


def _same_source(known: Details, details: dict[str, Any]) -> bool:
    return all(getattr(known, name) == details[name] for name in ("harness", "model", "prompt"))


def _failed(sample: Sample) -> bool:
    return bool(sample.reply and sample.reply.error)


def _first_replies(replies: Sequence[tuple[Item, Reply | None]]) -> dict[str, str]:
    return {
        item.fingerprint: plain_text(storable(reply.reply)) if reply else ""
        for item, reply in reversed(replies)
    }


def _prompt(found: Sequence[tuple[Sample, Item]]) -> str:
    """The name of the prompt that most rows were asked with."""

    def name(sample: Sample, item: Item) -> str:
        asked = plain_text(sample.prompt)
        same = (each for each in PROMPTS if plain_text(prompt_text(item, each)) == asked)
        return next(same, _OWN) if asked else _UNSTATED

    return Counter(name(*pair) for pair in found).most_common(1)[0][0]


def _by_variant(pairs: Pairs) -> dict[Variant | None, list[tuple[Sample, Item]]]:
    """The rows that have an item: under None the plain run's. Rotations are numbered by their ids."""
    found = [(sample, item) for sample, item in pairs if item]
    copies: dict[str, set[str]] = defaultdict(set)
    for sample, item in found:
        if sample.copy_of == item.question_id:
            copies[item.question_id].add(sample.question_id)
    variants: dict[Variant | None, list[tuple[Sample, Item]]] = {None: []}
    for sample, item in found:
        ids = sorted(copies[item.question_id], key=lambda each: (len(each), each))
        variant = Variant("repeat", sample.repeat) if sample.repeat > 1 else None
        if sample.question_id in ids:
            variant = Variant("rotation", ids.index(sample.question_id) + 1)
        variants.setdefault(variant, []).append((sample, item))
    return variants


def under_their_models(
    dataset: Dataset, batches: Sequence[Batch], imported: Sequence[ImportedResponder], marks: Sequence[Event]
) -> tuple[ImportedResponder, ...]:
    """What was done with each batch, and each model's scores. A variant's part counts in its model's."""
    listed = {
        each.responder_id: _scored(dataset, batch, each, marks)
        for batch, each in zip(batches, imported, strict=True)
    }
    variants: dict[str, list[Batch]] = defaultdict(list)
    for batch in batches:
        details = batch.responder.details
        if Variant.parse(details.variant) and details.variant_of in listed:
            variants[details.variant_of].append(batch)
    for model in batches:
        who = model.responder.responder_id
        own = variants.get(who, [])
        if who in listed and model.responder.is_listed_model and (own or dataset.average_over):
            parts = [listed[who], *(listed.pop(each.responder.responder_id) for each in own)]
            listed[who] = replace(
                listed[who],
                added=sum(part.added for part in parts),
                skipped=dict(sum((Counter(part.skipped) for part in parts), Counter[str]())),
                more_scores=_more_scores(dataset, model, own, marks),
            )
    return tuple(listed.values())


def _scored(
    dataset: Dataset, batch: Batch, done: ImportedResponder, marks: Sequence[Event]
) -> ImportedResponder:
    """A harness's own score knows of no ruling, not even of a dropped item."""
    if (model := batch.responder).kind != "model":
        return done
    in_order = sorted((entry.response for entry in batch.entries), key=lambda each: each.answered_at)
    firsts = list({each.response_id: each for each in reversed(in_order)}.values())[::-1]
    plain = tally_alone(dataset, model, firsts)
    ours = tally_alone(dataset, model, firsts, marks).ours if marks else plain.ours
    return replace(
        done,
        score=ours if ours.answered else None,
        harness_score=plain.harness if plain.harness.answered else None,
        reported_score=model.details.reported_score,
    )


def _more_scores(
    dataset: Dataset, model: Batch, variants: Sequence[Batch], marks: Sequence[Event]
) -> list[str]:
    """On the rows of these files, whether or not they are stored."""
    batches = (model, *variants)
    responses = {
        entry.response.response_id: entry.response for each in batches for entry in each.entries[::-1]
    }
    responders = {each.responder.responder_id: each.responder for each in batches}
    answers = Answers(Snapshot(dataset, 0, responders, list(responses.values()), marks))
    found = model_scores(answers).get(model.responder.responder_id)
    return found.sentences if found else []
