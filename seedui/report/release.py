"""The anonymised release: a folder that `datasets.load_dataset` and `seedui import` both read."""

import hmac
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from seedui import wording
from seedui.analysis import log, participation, protocol
from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.keys import corrections
from seedui.analysis.roster import pseudonyms
from seedui.analysis.summary import Report, summarise_answers
from seedui.errors import SeeduiError
from seedui.importers.table.grades import ReleasedGrades
from seedui.report.formats import markdown
from seedui.report.sections import CARD, credit, methods, opening, sections_for
from seedui.report.sections.main_table import main_table
from seedui.review.errata import errata_csv
from seedui.store import Responder, Response, Store, csv_log, response_id
from seedui.store.events import ImagesEvent, SecretEvent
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
| `release.json` | the study's settings, each model's prompt and settings, and any rulings and verdicts |
| `errata.csv` | rulings on keys, where there are any |

`counted` is true for exactly the rows behind the figures above: people's rows for the baseline, and each
model's for its accuracy. `counted_as` names the figure that a row is in, such as `other_arm`, or why it is in
none, such as `practice`. A model's rotations and repeats have a `variant` and a name of their own.
`choice` and `key` are letters in the benchmark's order, and `key` is the benchmark's own. `correct` and
`score` are as in the figures, and `graded_by` says what decided them: the `rule`, a `ruling` on the key, the
`judge` or the `owner`. An `ungraded` answer scores 0. Text that a spreadsheet would run as a formula has a
`'` in front.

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
    earlier = [each for each in snapshot.responses if _is_to_earlier_version(answers, each)]
    if not (number := len(answers.responses) + len(earlier)):
        raise SeeduiError(
            f"{store.state} holds no responses to {store.dataset.name}, so there is nothing to export. "
            "Name the right folder with --state, or the right dataset with --data."
        )
    masks = _Masks(store, answers, earlier)
    files: dict[str, Iterable[bytes]] = {
        _MARKER: [_description(answers, masks)],
        "responses.csv": csv_log.blocks(_rows(store, figures, earlier, masks), log.COLUMNS),
        "README.md": [dataset_card(summarise_answers(answers), number).encode()],
    }
    if corrections(snapshot):
        files["errata.csv"] = [errata_csv(snapshot, anonymous=True)]
    _write(folder, files, store.state)
    return number


def _is_to_earlier_version(answers: Answers, response: Response) -> bool:
    return answers.elsewhere.get(response.response_id) in (Category.EARLIER_VERSION, Category.RETRIED)


class _Masks:
    """Ids that are the same in every release of one record, and can't be traced to a platform's id."""

    def __init__(self, store: Store, answers: Answers, earlier: Iterable[Response]) -> None:
        # The secret outlives a restore, which the database's id does not.
        secrets = answers.snapshot.events_of(SecretEvent)
        self._key = (secrets[0].key if secrets else store.database_id).encode()
        snapshot = answers.snapshot
        self.responders = {each.responder_id: each for each in answers.responders}
        self.responders |= {each.responder_id: snapshot.responders[each.responder_id] for each in earlier}
        hidden = pseudonyms(snapshot)
        self.names = {who: hidden.get(who, each.name) for who, each in self.responders.items()}
        self.ids = {
            who: self.of("p", who) if each.kind == "human" else who for who, each in self.responders.items()
        }

    def of(self, prefix: str, original: str) -> str:
        return prefix + hmac.digest(self._key, f"release {original}".encode(), "sha256").hex()[:20]


def _description(answers: Answers, masks: _Masks) -> bytes:
    snapshot, everyone = answers.snapshot, list(masks.responders.values())
    details = protocol.model_details(snapshot, everyone)
    restored = participation.restored_from(answers)
    annotators = {each.responder_id for each in answers.among(answers.in_study)}

    def of_person(person: Responder) -> dict[str, Any]:
        facts = {
            "simulated": person.simulated,
            "joined_by": person.responder_id in annotators and participation.way_in(answers, person),
            "restored_from": restored.get(person.responder_id),
        }
        return {name: fact for name, fact in facts.items() if fact}

    responders = {
        id_: own if each.kind == "model" else of_person(each)
        for id_, each, own in zip(masks.ids.values(), everyone, details, strict=True)
    }
    settings = protocol.public_settings(answers)
    contents: dict[str, Any] = {
        "format": _FORMAT,
        "study": protocol.settings_json(settings),
        "responders": responders,
    }
    if not settings and (about := protocol.about(answers).model_dump(exclude_defaults=True)):
        contents["about"] = about
    if answers.sample_sizes:
        contents["sample_sizes"] = answers.sample_sizes
    if turned_away := protocol.turned_away(answers):
        contents["turned_away"] = turned_away
    if wordings := protocol.wordings(answers):
        contents["wordings"] = list(map(vars, wordings))
    if grades := ReleasedGrades.of(answers, masks.ids).model_dump(exclude_defaults=True):
        contents["grades"] = grades
    if earlier := snapshot.dataset.earlier:
        # Where only the image was replaced, the wording can't tell an importer which version a row answers.
        replaced = {at for at, each in earlier.items() if each.change == "image"}
        images = (each for each in snapshot.events_of(ImagesEvent) if each.fingerprint in replaced)
        digests = {each.fingerprint: [image["digest"] for image in each.prints] for each in images}
        contents["earlier_versions"] = {
            at: digests.get(at, []) for at, each in earlier.items() if each.change != "check"
        }
    return (json.dumps(contents, indent=2) + "\n").encode()


def _rows(
    store: Store, figures: Figures, earlier: Sequence[Response], masks: _Masks
) -> Iterator[dict[str, Any]]:
    answers, snapshot = figures.answers, figures.snapshot
    whole_rows = store.response_rows(each.response_id for each in (*answers.responses, *earlier))
    stored = log.log_rows(log.log_marks(figures), store.dataset, whole_rows)
    rows = chain(
        zip(answers.responses, answers.category.tolist(), answers.in_study.tolist(), strict=True),
        ((each, Category.EARLIER_VERSION, bool(each.study)) for each in earlier),
    )
    for response, category, in_study in rows:
        if not (entry := next(stored, None)) or entry["response_id"] != response.response_id:
            raise SeeduiError("Someone withdrew while the release was being written. Run it again.")
        item, who = store.dataset.any_version(response.fingerprint), response.responder_id
        assert item
        first = response.response_id == response_id(
            who, snapshot.given_to.get(response.response_id, item.fingerprint)
        )
        entry.update(
            fingerprint=item.fingerprint,
            response_id=response_id(masks.ids[who], entry["fingerprint"])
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
