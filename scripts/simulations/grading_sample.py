"""Whether figures that a random sample corrects hold the truth, on real answers with people's verdicts.

    python -m scripts.simulations.grading_sample FILE [--runs 500]

FILE is EVOUNA's TriviaQA part (wangcunxiang/QA-Eval) as JSON lines, each with `id`, `question`, `answers`
and `replies`, which gives each system's `reply` and whether it was judged `correct`. Those verdicts are the
truth, and stand in for the owner's. The terse system, fid, takes the place of people, so that their figures
are tried too. Exits 1 where coverage is under 93%.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

from scripts.simulations.intervals import LEAST_COVERAGE, head, row
from seedui import load_items
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Split
from seedui.analysis.figures import Figures
from seedui.analysis.grading import DistinctAnswer, grading_sample, ungraded_answers
from seedui.results import import_results
from seedui.store import Snapshot, Store
from seedui.store.events import GradingSampleEvent, JudgeEvent, VerdictEvent
from seedui.store.marks import answer_id, key_ids

PEOPLE, ANNOTATORS = "fid", 40
# Questions in a run (None for all), answers drawn from each system, and whether a judge graded first.
DESIGNS = ((None, 100, False), (300, 30, False), (300, 100, False), (300, 30, True))
JUDGE = JudgeEvent("stand-in", name="stand-in", version="", prompts={})


@dataclass(frozen=True)
class Evouna:
    snapshot: Snapshot
    truth: Mapping[str, float]
    """Each system's accuracy."""
    verdicts: Mapping[str, bool]
    """By `answer_id`. Where replies that come to one answer were judged differently, the first stands."""

    @classmethod
    def read(cls, path: Path, folder: Path) -> "Evouna":
        lines = [json.loads(line) for line in path.read_bytes().splitlines()]
        asked = (
            {"question_id": each["id"], "question": each["question"], "answers": each["answers"]}
            for each in lines
        )
        (folder / "items.jsonl").write_text(
            "\n".join(json.dumps(each | {"scorer": "graded"}) for each in asked)
        )
        with open(folder / "replies.csv", "w", encoding="utf-8", newline="") as file:
            write = csv.writer(file).writerow
            write(["responder", "responder_kind", "question_id", "text", "reply"])
            for n, each in enumerate(lines):
                for name, said in each["replies"].items():
                    if name == PEOPLE:
                        write([f"{name} {n % ANNOTATORS}", "human", each["id"], said["reply"], ""])
                    else:
                        write([name, "model", each["id"], "", said["reply"]])
        with Store(folder / "state", load_items(str(folder / "items.jsonl"), columns={"image": ""})) as store:
            import_results(store, folder / "replies.csv")
            snapshot = store.snapshot()
        replies, right = {each["id"]: each["replies"] for each in lines}, defaultdict(list)
        verdicts: dict[str, bool] = {}
        for response in snapshot.responses:
            item = snapshot.dataset.by_fingerprint[response.fingerprint]
            name = snapshot.responders[response.responder_id].name.split()[0]
            right[name].append(bool(replies[item.question_id][name]["correct"]))
            if response.answer:
                verdicts.setdefault(answer_id(item, response.answer), right[name][-1])
        return cls(snapshot, {name: fmean(each) for name, each in right.items()}, verdicts)


def verdict(answer: DistinctAnswer, right: bool, judge: str = "") -> VerdictEvent:
    keys = key_ids(answer.item, answer.accepted)
    return VerdictEvent(
        "", answer.item.fingerprint, answer=answer.answer_id, right=right, keys=keys, judge=judge
    )


def by_stand_in(snapshot: Snapshot) -> Mapping[str, Sequence[VerdictEvent]]:
    """By fingerprint. This judge passes an answer that holds an accepted one."""
    found = defaultdict(list)
    for each in ungraded_answers(Answers(snapshot)):
        holds_key = any(key.casefold() in each.text.casefold() for key in each.accepted)
        found[each.item.fingerprint].append(verdict(each, holds_key, JUDGE.subject))
    return found


def intervals(data: Evouna, snapshot: Snapshot) -> Iterator[tuple[str, float, float, float]]:
    """Once the sample is graded: each checked figure's name, its true value and its interval."""
    owners = [verdict(each, data.verdicts[each.answer_id]) for each in grading_sample(Answers(snapshot)).open]
    figures = Figures(replace(snapshot, events=[*snapshot.events, *owners]))
    whole, truth = figures.comparison.whole(), data.truth
    found = {
        f"score {PEOPLE}": (truth[PEOPLE], whole.human),
        **{f"score {each.name}": (truth[each.name], each) for each in whole.models},
        **{f"gap {each.name}": (truth[PEOPLE] - truth[each.name], each.vs_human) for each in whole.models},
        **{
            f"gap {sorted((each.first, each.second))}": (truth[each.first] - truth[each.second], each)
            for each in figures.comparison.pairs(Split.whole(figures.answers))
        },
    }
    for name, (true, figure) in found.items():
        assert (
            figure and figure.checked and figure.checked.low is not None and figure.checked.high is not None
        )
        yield name, true, figure.checked.low, figure.checked.high


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--runs", type=int, default=500)
    arguments, draw, least = parser.parse_args(), random.Random(1), 1.0
    with tempfile.TemporaryDirectory() as folder:
        data = Evouna.read(arguments.file, Path(folder))
    dataset, judged = data.snapshot.dataset, by_stand_in(data.snapshot)
    head(
        "questions",
        "drawn",
        "judge",
        *(f"{kind}: {what}" for kind in ("scores", "gaps") for what in ("hold", "worst", "half-width")),
    )
    for questions, size, has_judge in DESIGNS:
        held, widths = defaultdict(list), defaultdict(list)
        for _ in range(arguments.runs):
            items = tuple(draw.sample(dataset.items, questions or len(dataset)))
            verdicts = [each for item in items for each in judged[item.fingerprint]] if has_judge else []
            events = [GradingSampleEvent(seed=draw.randbytes(10).hex(), size=size), JUDGE, *verdicts]
            snapshot = replace(
                data.snapshot, dataset=replace(dataset, items=items) if questions else dataset, events=events
            )
            for name, true, low, high in intervals(data, snapshot):
                held[name].append(low <= true <= high)
                widths[name.split()[0]].append((high - low) / 2)
        cells = []
        for kind, halves in widths.items():
            shares = [fmean(each) for name, each in held.items() if name.startswith(kind)]
            cells += [f"{fmean(shares):.1%}", f"{min(shares):.1%}", f"{100 * median(halves):.1f}"]
            least = min(least, *shares)
        row(f"{questions or len(dataset):,}", str(size), "stand-in" if has_judge else "none", *cells)
    return int(least < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main())
