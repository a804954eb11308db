"""Writes `tests/fixtures/format-N` for today's format. Run it once, just before the format is released:

python -m tests.store.make_fixture
"""

import json
import shutil
import tempfile
from pathlib import Path

from seedui.location import Location
from seedui.models.configured import Endpoints
from seedui.review.examples import star
from seedui.review.rulings import rule
from seedui.review.tags import tag
from seedui.store import Details, Reply, Responder, Response, response_id, tables, versions
from seedui.store.backup import Backup
from seedui.store.verdicts import add_judge, add_verdict
from seedui.study.people import oversight
from seedui.web.site import Options, open_site
from seedui.workspace import Workspace
from tests.server import Person
from tests.site import opened_site, right_letter
from tests.support import ROOT, add_answers
from tests.web.test_data import IMAGES, Owner

STUDY = """
title = "Simulated study"
items = 12
items_per_annotator = 6
answers_per_item = 3
practice = 0
attention_checks = 0
"""

README = """# Format {format}

A state folder and its backup, as `tests/store/make_fixture.py` wrote them on the bundled sample.
`reviewed/` has another pair, with uploaded typed questions, edits, verdicts and a tag.
Every later release must open them, so never write them again: add a folder for a new format.

All answers are simulated.
The signing secret in them, and the tokens in `links.json`, were made for this fixture alone.
"""


def add_model(store):
    """One simulated model, with a response of each status."""
    model = Responder(
        "m" + "0" * 20, "model", "Simulated model", details=Details(model="none", simulated=True)
    )
    outcomes = [
        ("A", "answered", Reply("=A, 中文\r\nANSWER: A", "a guess", input_tokens=9, output_tokens=4)),
        (
            None,
            "unparsed",
            Reply("No idea.", model_version="none-1", system_fingerprint="fp_1", finish_reason="length"),
        ),
        (None, "error", Reply(error="HTTP 500")),
    ]
    with store.write() as change:
        change.add_responder(model)
        for item, (choice, status, reply) in zip(store.dataset, outcomes, strict=False):
            who, fingerprint = model.responder_id, item.fingerprint
            id_ = "x" + "0" * 20 if status == "error" else response_id(who, fingerprint)
            change.add_response(
                Response(id_, who, fingerprint, model.created_at, choice, status), item, reply
            )


def add_every_field(store):
    """A response with a value in each column that the study above leaves empty."""
    item = store.dataset[-1]
    person = Responder(
        "p" + "0" * 20,
        "human",
        "Simulated, imported",
        details=Details(simulated=True, imported=True, cohort="expert", arm="hinted"),
    )
    response = Response(
        response_id(person.responder_id, item.fingerprint),
        person.responder_id,
        item.fingerprint,
        person.created_at,
        None,
        "timeout",
        "follow_up",
        confidence=4,
        shown_hint="B",
        screen_width=1366,
        page_signs="copied scripted",
        time_unknown=True,
        image_missing=True,
    )
    with store.write() as change:
        change.add_responder(person)
        change.add_response(response, item)


def run_study(client):
    """Four simulated people. Returns the tokens and the ticket that a browser would still hold."""
    store = client.site.store
    finished, half_way, excluded, withdrawn = (
        Person(client, f"Simulated, {name}", simulated=True)
        for name in ("finished", "half way", "excluded", "withdrawn")
    )
    for person, answers in ((finished, 6), (half_way, 3), (excluded, 2), (withdrawn, 2)):
        person.work(answers, seconds=4.5, shown_width=640)
    withdrawn.post("withdraw").raise_for_status()
    ids = {each.name: who for who, each in store.snapshot().responders.items()}
    oversight.set_excluded(store, ids["Simulated, excluded"], "too fast", excluded=True)
    [shown] = half_way.next()["items"]
    return {
        "token": half_way.token,
        "ticket": shown["ticket"],
        "right_choice": right_letter(store.dataset, shown),
        "withdrawn_token": withdrawn.token,
    }


def add_typed_answers(store):
    """Some are settled by the rule, some by a judge and some by the owner. Quito is ungraded."""
    person = ["Lima", "Peru's capital", "Cusco", "Quito", "Lima", "Lima"]
    for name, kind, texts in (
        ("person", "human", person),
        ("model", "model", ["Lima", "Lima City", "Bogotá"]),
    ):
        details = Details(simulated=True)
        with store.write() as change:
            change.add_responder(
                Responder(f"id-Simulated {name}", kind, f"Simulated {name}", details=details)
            )
        add_answers(store, f"Simulated {name}", {f"t{n}": text for n, text in enumerate(texts)}, kind)
    with store.write() as change:
        judge = add_judge(change, "Simulated judge", "1", {"grade": "Is {answer} right?"})
        for at, text, right, by in (
            (1, "Peru's capital", True, ""),
            (1, "Lima City", True, judge),
            (2, "Cusco", True, judge),
            (2, "Cusco", False, ""),
            (2, "Bogotá", False, judge),
        ):
            add_verdict(change, store.dataset[at], text, right, accepted=["Lima"], judge=by)


def make_reviewed(folder):
    """An upload with its name, edits, verdicts, a tag and a star."""
    table = "id,question,answer,image\n" + "".join(
        f"t{n},Which city is {n}?,Lima,{n}.png\n" for n in range(6)
    )
    with tempfile.TemporaryDirectory() as scratch:
        state, backup = Path(scratch, "state"), str(folder / "backup")
        # With the dataset remembered and not given, the record holds no path of this machine.
        Workspace.open(Location("sample", state), "add").close()
        with open_site(Location(None, state), Options(password="p"), Endpoints(()), None, backup) as site:
            owner = Owner(site, Path(scratch))
            owner.upload({"q.csv": table, **IMAGES})
            owner.use(title="Cities", licence="MIT").raise_for_status()
            add_typed_answers(site.store)
            tag(site.store, "id-Simulated model", site.dataset[2], "knowledge", "another country")
            star(site.store, site.dataset[2], ["id-Simulated model"])
            for question_id in ("t4", "t5"):
                owner.edit(question_id, question=f"Which town is {question_id}?").raise_for_status()
            versions.keep(site.store, ["t5"])
        (folder / "backup/.gitignore").unlink()
        shutil.copytree(state, folder / "state", ignore=shutil.ignore_patterns(".*", "storage.json"))


def make(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        state = Path(scratch)
        with Workspace.open(Location("sample", state), "add") as workspace:
            store = workspace.store
            dataset = store.dataset
        with opened_site(state, STUDY, dataset) as client:
            store = client.site.store
            backup = Backup(store, str(folder / "backup"))
            backup.restore()
            links = run_study(client)
            backup.flush()
            add_model(store)
            add_every_field(store)
            rule(
                store,
                dataset[-1],
                dataset[-1].key + "AB".replace(dataset[-1].key, "")[0],
                author="Simulated owner",
            )
            client.site.workspace.versions.catch_up()
            backup.flush()
        (folder / "backup/.gitignore").unlink()
        (folder / "state").mkdir()
        for name in ("dataset.json", "responses.csv", "seedui.db"):
            shutil.copy(state / name, folder / "state")
    make_reviewed(folder / "reviewed")
    (folder / "links.json").write_text(json.dumps(links, indent=2) + "\n", encoding="utf-8")
    (folder / "README.md").write_text(README.format(format=tables.FORMAT), encoding="utf-8")
    return folder


if __name__ == "__main__":
    print(make(ROOT / f"tests/fixtures/format-{tables.FORMAT}"))
