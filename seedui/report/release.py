"""The anonymised release: a folder that `datasets.load_dataset` and `seedui import` both read."""

import hmac
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from seedui import wording
from seedui.analysis import log, protocol
from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.keys import corrections
from seedui.analysis.roster import Roster
from seedui.analysis.summary import Report, summarise_answers
from seedui.errors import SeeduiError
from seedui.report.formats import markdown
from seedui.report.sections import CARD, credit, methods, opening, sections_for
from seedui.report.sections.main_table import main_table
from seedui.review.errata import errata_csv
from seedui.store import Store, csv_log, response_id
from seedui.store.events import SecretEvent
from seedui.study.counting import Category
from seedui.study.prolific.submissions import publishable

_USE = """\
```python
from datasets import load_dataset

responses = load_dataset("PATH/TO/THIS/FOLDER", split="train")
```

`seedui import PATH/TO/THIS/FOLDER` and then `seedui report` give the figures again.

| file | holds |
|---|---|
| `responses.csv` | one row per response; join it to the benchmark on `question_id` |
| `release.json` | the study's settings, and each model's prompt and settings |
| `errata.csv` | rulings on keys, where there are any |

`counted` is true for exactly the rows behind the figures above: people's rows for the baseline, and each
model's for its accuracy. `counted_as` names the figure that a row is in, such as `other_arm`, or why it is in
none, such as `practice`. A model's rotations and repeats have a `variant` and a name of their own.
`choice` and `key` are letters in the benchmark's order, and `correct` is by its original keys. Text that a
spreadsheet would run as a formula has a `'` in front.

People go by pseudonyms. The release holds no names, platform ids, background answers, comments or images.
Models' replies may quote the benchmark, whose licence applies to those words."""

_FORMAT = 1
_MARKER = "release.json"
_FILES = (_MARKER, "responses.csv", "README.md", "errata.csv")


def dataset_card(report: Report, responses: int) -> str:
    whose = "Simulated responses" if report.simulated else "Responses"
    title = f"{whose} to {wording.title(report.dataset.credit.title)}"
    # Without the background answers, which the release does not hold either.
    report = replace(report, background=())
    figures = [*opening.warnings(report), *opening.table_and_findings(report, main_table(report))]
    for section in sections_for(CARD, report):
        figures += section.blocks
    parts = [
        _front_matter(title),
        f"# {markdown.escape(title)}",
        markdown.escape(f"{wording.count(responses, 'response')}, collected with seedui. {credit(report)}"),
        *(f"## {wording.baseline_name(report.simulated)}", *map(markdown.block, figures)),
        *("## Methods", *map(markdown.block, methods.for_card(report))),
        *("## Use", _USE),
    ]
    return "\n\n".join(parts) + "\n"


def _front_matter(title: str) -> str:
    features = [f"  - {{name: {name}, dtype: {kind}}}" for name, kind in log.COLUMN_TYPES.items()]
    return "\n".join(
        [
            "---",
            f"pretty_name: {json.dumps(title)}",
            "configs:",
            "- config_name: default",
            "  data_files: responses.csv",
            "  encoding: utf-8-sig",
            "  keep_default_na: false",
            '  na_values: [""]',
            # The types to parse by, where pandas takes no empty cell for an integer, and then those to keep.
            "  features:",
            *(line.replace("int64", "float64") for line in features),
            "dataset_info:",
            "  features:",
            *features,
            "---",
        ]
    )


def export(store: Store, folder: Path) -> int:
    """Write the open dataset's responses to a new folder, or over an earlier release. Says how many."""
    snapshot = publishable(store.snapshot())
    figures = Figures(snapshot)
    answers = figures.answers
    if not answers.responses:
        raise SeeduiError(
            f"{store.state} holds no responses to {store.dataset.name}, so there is nothing to export. "
            "Name the right folder with --state, or the right dataset with --data."
        )
    masks = _Masks(store, answers)
    files: dict[str, Iterable[bytes]] = {
        _MARKER: [_description(answers, masks)],
        "responses.csv": csv_log.blocks(_rows(store, figures, masks), log.COLUMNS),
        "README.md": [dataset_card(summarise_answers(answers), len(answers.responses)).encode()],
    }
    if corrections(snapshot):
        files["errata.csv"] = [errata_csv(snapshot, anonymous=True)]
    _write(folder, files, store.state)
    return len(answers.responses)


class _Masks:
    """Ids that are the same in every release of one record, and can't be traced to a platform's id."""

    def __init__(self, store: Store, answers: Answers) -> None:
        # The secret outlives a restore, which the database's id does not.
        secrets = answers.snapshot.events_of(SecretEvent)
        self._key = (secrets[0].key if secrets else store.database_id).encode()
        roster = Roster(answers)
        self.ids = [
            self.of("p", each.responder_id) if each.kind == "human" else each.responder_id
            for each in answers.responders
        ]
        self.names = [roster.pseudonyms.get(who, each.name) for who, each in enumerate(answers.responders)]

    def of(self, prefix: str, original: str) -> str:
        return prefix + hmac.digest(self._key, f"release {original}".encode(), "sha256").hex()[:20]


def _description(answers: Answers, masks: _Masks) -> bytes:
    details = protocol.model_details(answers.snapshot, answers.responders)
    responders = {
        id_: own if each.kind == "model" else {"simulated": True} if each.simulated else {}
        for id_, each, own in zip(masks.ids, answers.responders, details, strict=True)
    }
    settings = protocol.public_settings(answers)
    contents: dict[str, Any] = {
        "format": _FORMAT,
        "study": protocol.settings_json(settings),
        "responders": responders,
    }
    if turned_away := protocol.turned_away(answers):
        contents["turned_away"] = turned_away
    return (json.dumps(contents, indent=2) + "\n").encode()


def _rows(store: Store, figures: Figures, masks: _Masks) -> Iterator[dict[str, Any]]:
    answers = figures.answers
    whole_rows = store.response_rows(each.response_id for each in answers.responses)
    stored = log.log_rows(log.log_marks(figures), store.dataset, whole_rows)
    rows = zip(
        answers.responses, answers.who.tolist(), answers.category.tolist(), answers.in_study, strict=True
    )
    for response, who, category, in_study in rows:
        if not (entry := next(stored, None)) or entry["response_id"] != response.response_id:
            raise SeeduiError("Someone withdrew while the release was being written. Run it again.")
        item = store.dataset.by_fingerprint[response.fingerprint]
        first = response.response_id == response_id(response.responder_id, response.fingerprint)
        entry.update(
            response_id=response_id(masks.ids[who], item.fingerprint)
            if first
            else masks.of("x", response.response_id),
            responder_id=masks.ids[who],
            responder=masks.names[who],
            # An import takes every person with a study for one of its annotators.
            study=response.study if in_study else "",
            phase="surplus" if category == Category.SURPLUS else response.phase,
            dataset=store.dataset.name,
            subset=item.subset,
            subtype=item.subtype,
            image_id=item.image_id,
            # It may name the endpoint.
            error="",
        )
        if entry["responder_kind"] == "human":
            entry.update(reply="", reasoning="", harness_choice=None, page_signs="")
        yield entry


def _write(folder: Path, files: Mapping[str, Iterable[bytes]], state: Path) -> None:
    try:
        if folder.resolve() == state.resolve():
            raise SeeduiError(
                f"{folder} is the state folder, which holds names. Export to a folder of its own."
            )
        if not (folder / _MARKER).exists() and (
            taken := [name for name in _FILES if (folder / name).exists()]
        ):
            raise SeeduiError(
                f"{folder} has a {taken[0]} that is no part of a release. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        _replace(folder, files)
    except OSError as error:
        raise SeeduiError(
            f"{folder} can't take the release: {error.strerror}. Name another folder."
        ) from error


def _replace(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """The rows are read as they are written, and an earlier release stays whole if that fails part way."""
    drafts = {name: folder / f".{name}.new" for name in files}
    try:
        for name, draft in drafts.items():
            with draft.open("wb") as file:
                file.writelines(files[name])
        for name in _FILES:
            if name in drafts:
                drafts[name].replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
