"""How often a judge agrees with the people who graded EVOUNA's answers to TriviaQA.

    python scripts/checks/judge_agreement.py TQ.jsonl FOLDER [--answers 300] --model NAME --api-url URL

TQ.jsonl has a line for each question of EVOUNA/TQ.json in github.com/wangcunxiang/QA-Eval:
{"id", "question", "answers": [...], "replies": {MODEL: {"reply", "correct"}}}.

Questions with at most three accepted answers, which keeps the prompts short, are taken in a seeded random
order, with all of their replies, until the rules leave that many distinct answers ungraded. `seedui judge`
then grades those, with any further flags. The same FOLDER resumes.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from seedui.analysis.figures import Figures
from seedui.items import open_dataset
from seedui.items.presentation import present
from seedui.location import Location
from seedui.scoring import scorer_of, settles
from seedui.stats.intervals import wilson
from seedui.store.marks import answer_id
from seedui.wording import percent, with_interval
from seedui.workspace import Workspace

Question = dict[str, Any]


def write_items(path: Path, questions: list[Question]) -> None:
    rows = [
        {"scorer": "graded", "image": ""} | {k: each[k] for k in ("id", "question", "answers")}
        for each in questions
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")


def draw(questions: list[Question], items: Path, wanted: int) -> list[Question]:
    write_items(items, questions)
    dataset, drawn, ungraded = open_dataset(str(items)), [], set[str]()
    for question in random.Random(0).sample(questions, len(questions)):
        if len(ungraded) >= wanted:
            break
        item = dataset.by_id[question["id"]]
        read = (scorer_of(item).read(present(item), each["reply"]) for each in question["replies"].values())
        ungraded |= {answer_id(item, answer) for answer in read if answer and not settles(item, answer)}
        drawn.append(question)
    return drawn


def write_replies(path: Path, questions: list[Question]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("responder", "responder_kind", "question_id", "reply"))
        for each in questions:
            writer.writerows(
                (name, "model", each["id"], said["reply"]) for name, said in each["replies"].items()
            )


def tell(figures: Figures, questions: list[Question]) -> None:
    snapshot, by_id = figures.snapshot, {each["id"]: each["replies"] for each in questions}
    marks, judged, left = snapshot.marks, dict[str, tuple[bool, bool]](), 0
    scores = {name: Counter[str]() for name in questions[0]["replies"]}
    for response in snapshot.responses:
        item, name = (
            snapshot.dataset.by_fingerprint[response.fingerprint],
            snapshot.responders[response.responder_id].name,
        )
        mark, truth = marks.of(item, response), by_id[item.question_id][name]["correct"]
        scores[name].update(
            all=1, people=truth, rules=mark.is_right and mark.by == "rule", judge=mark.is_right
        )
        left += mark.is_ungraded
        if mark.by == "judge":
            judged.setdefault(answer_id(item, marks.answer(response) or ""), (truth, mark.is_right))
    cells, total = Counter(judged.values()), len(judged)
    print(f"{len(questions)} questions, {total} distinct answers judged, {left} replies left ungraded.")
    if not total:
        return
    agreed = cells[True, True] + cells[False, False]
    people, judge = (sum(pair[side] for pair in judged.values()) / total for side in (0, 1))
    chance, interval = people * judge + (1 - people) * (1 - judge), wilson(agreed, total)
    print(f"Agreement: {with_interval(agreed / total, interval.low, interval.high)}.")
    print(f"Cohen's kappa: {(agreed / total - chance) / (1 - chance):.2f}." if chance < 1 else "No kappa.")
    for truth, word in ((True, "right"), (False, "wrong")):
        passed, failed = cells[truth, True], cells[truth, False]
        print(f"Of the {passed + failed} that people call {word}, the judge passed {passed}.")
    print("model: by people, by the rules alone, with the judge")
    for name, tally in scores.items():
        print(
            f"{name}: {', '.join(percent(tally[by] / tally['all']) for by in ('people', 'rules', 'judge'))}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("evouna", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=int, default=300)
    asked, judge_flags = parser.parse_known_args()
    asked.folder.mkdir(parents=True, exist_ok=True)
    items, replies, state = (asked.folder / name for name in ("items.json", "replies.csv", "state"))
    lines = asked.evouna.read_text(encoding="utf-8").strip().split("\n")
    questions = [each for each in map(json.loads, lines) if len(each["answers"]) <= 3]
    questions = draw(questions, items, asked.answers)
    write_items(items, questions)
    write_replies(replies, questions)
    seedui, where = [sys.executable, "-m", "seedui"], ["--data", str(items), "--state", str(state)]
    subprocess.run([*seedui, "import", str(replies), *where], check=True, stdout=subprocess.DEVNULL)
    # Exit status 1 says that some answers are left ungraded, which `tell` counts.
    if subprocess.run([*seedui, "judge", *judge_flags, *where], check=False).returncode > 1:
        sys.exit(2)
    with Workspace.open(Location(data=str(items), state=state)) as workspace:
        tell(workspace.figures(), questions)


if __name__ == "__main__":
    main()
