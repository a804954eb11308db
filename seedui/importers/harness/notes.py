"""What the owner should know about an imported run: its verdicts, its report and how it was matched."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean

from seedui import wording
from seedui.importers.harness import HARNESSES
from seedui.importers.harness.agreement import shown_order
from seedui.importers.harness.matching import Matched, other_keys
from seedui.importers.harness.run import HarnessRun, ReportedScore, Sample
from seedui.store import Response

# Reports round to four places.
_ROUNDING = 0.0006


def run_notes(
    run: HarnessRun, matched: Matched, report: ReportedScore | None, earlier: Mapping[str, Response]
) -> Iterator[str]:
    """`earlier` is what the model has stored already, by fingerprint."""
    if run.note:
        yield run.note
    yield from _on_verdicts(run, matched, earlier)
    if report:
        yield from _on_report(run, matched, report)
    if changed := other_keys(matched.pairs):
        yield (
            f"{run.origin.harness} had another key for {wording.count(len(changed), 'item')}, such as "
            f'"{changed[0].question_id}". Its score is by its own keys.'
        )
    if any(item and sample.may_be_shuffled and shown_order(sample, item) for sample, item in matched.pairs):
        yield "its choices were shuffled. Answers have the dataset's letters, and replies the ones shown."
    if matched.note:
        yield matched.note
    if matched.unsure:
        yield (
            f"{wording.count(len(matched.unsure), 'row')} can't be told from others with the same text and "
            f"key, such as {matched.unsure[0].place}. Open the copy of the dataset that was run with --data."
        )


def _on_verdicts(run: HarnessRun, matched: Matched, earlier: Mapping[str, Response]) -> Iterator[str]:
    harness = run.origin.harness
    scores = [sample.score for sample in run.samples if sample.score is not None]
    if unread := [sample for sample in run.samples if sample.unread_verdict]:
        yield (
            f"{unread[0].place}: {unread[0].unread_verdict} is not 1 or 0. The harness score leaves out "
            f"{wording.count(len(unread), 'such row')}."
        )
    elif not scores:
        yield f"these files have no verdicts of {harness}. {HARNESSES[harness].VERDICTS}"
    elif unjudged := [sample for sample, item in matched.pairs if item and _lacks_verdict(sample)]:
        yield (
            f"the harness score leaves out {wording.count(len(unjudged), 'row')} with no verdict, "
            f"such as {unjudged[0].place}."
        )
    judged = (item for sample, item in matched.pairs if item and sample.score is not None)
    if any((here := earlier.get(item.fingerprint)) and here.harness_correct is None for item in judged):
        yield (
            f"it was first imported without {harness}'s verdicts, and responses never change. "
            "To keep the verdicts, import it again under another name."
        )
    if any(sample.is_circular for sample in run.samples):
        has_rotations = any(sample.copy_of for sample in run.samples)
        yield (
            f"this run is circular: {harness} counts an item only if it is right under every rotation. "
            "seedui's reading is of the dataset's own order."
            + ("" if has_rotations else " Name the run's folder to import the other rotations.")
        )
    if any(0 < score < 1 for score in scores):
        yield f"the harness score counts full marks only. With part marks it is {fmean(scores):.1%}."


def _lacks_verdict(sample: Sample) -> bool:
    """A failed call has none to lack, and a rotation's may be in its item's."""
    return sample.score is None and not sample.copy_of and not (sample.reply and sample.reply.error)


def _on_report(run: HarnessRun, matched: Matched, report: ReportedScore) -> Iterator[str]:
    # A resumed run has some items twice, and its report may count them once or twice.
    every = [sample.score for sample in run.samples if sample.score is not None]
    once = {sample.identity: sample.score for sample in reversed(run.samples) if sample.score is not None}
    if report.score is None or not every:
        return
    here = len({sample.identity for sample, item in matched.pairs if item} & once.keys())
    whole = len(once) if report.items in (None, len(every)) else report.items
    if whole and whole > here:
        yield f"the score in {report.file} is over {whole:,} items, of which {here:,} are here."
    elif (repeats := max(sample.repeat for sample in run.samples)) > 1:
        yield f"the score in {report.file} is over {repeats} runs, and the harness score is the first's."
    elif any(sample.copy_of and sample.score is not None for sample in run.samples):
        yield f"the score in {report.file} counts each rotation of an item as an item of its own."
    elif whole and whole < here:
        yield f"the score in {report.file} is over only {whole:,} of these {here:,} items."
    elif all(abs(fmean(scores) - report.score) > _ROUNDING for scores in (every, once.values())):
        means = {group: _mean_over(group, matched) for group in ("subset", "subtype")}
        if fitting := [group for group, mean in means.items() if abs(mean - report.score) <= _ROUNDING]:
            yield f"the score in {report.file} is a mean over {fitting[0]}s, not over items."
        else:
            yield f"its rows do not give the score in {report.file}. Are both of one run?"


def _mean_over(group: str, matched: Matched) -> float:
    scores = defaultdict(list)
    for sample, item in matched.pairs:
        if item and sample.score is not None:
            scores[getattr(item, group)].append(sample.score)
    return fmean(map(fmean, scores.values()))
