"""Whatever the owner does, the pages, the download, the export and the report give the same figures."""

import csv
import io
import random
from collections import Counter

import pytest

from seedui.analysis import study_status
from seedui.analysis.summary import summarise
from seedui.report.release import export
from seedui.results import import_results
from seedui.store import Store
from seedui.store.edits import Editable
from seedui.study.people import oversight
from tests.server import Person

STUDY = 'access = "invite"\nitems = 9\nanswers_per_item = 2\nitems_per_annotator = 5\npractice = 1'
ROUNDS = 2


class Owner:
    """Each step is one thing that can happen to a study."""

    def __init__(self, client, folder, seed):
        self.client, self.site, self.folder = client, client.site, folder
        self.draw, self.people, self.steps = random.Random(seed), [], 0
        token = client.post("/api/v1/sign-in", json={"password": "p"}).json()["owner_token"]
        self.headers = {"x-seedui-owner": token}

    def act(self, action, who="", text="why"):
        body = {"action": action, "who": who, "text": text}
        reply = self.client.post("/api/v1/actions", json=body, headers=self.headers)
        assert reply.status_code == 200, reply.text

    def on_one(self, action, candidates, text="why"):
        if candidates := list(candidates):
            self.act(action, self.draw.choice(candidates), text)

    def work(self):
        self.act("open")
        (invitation,) = oversight.invite(self.site.store, [], 1)
        self.people.append(person := Person(self.client, invite=invitation.code))
        person.work(self.draw.choice([3, 9, 9]), lambda item: self.draw.choice("AB"))

    def exclude(self):
        self.on_one("exclude", (who for who, each in self.stored().items() if each.kind == "human"))
        self.work()

    def restore(self):
        self.on_one("restore", self.site.store.snapshot().excluded)

    def revoke(self):
        self.on_one("revoke", (each.code for each in oversight.invitations(self.site.store)))

    def close(self):
        late = [(each, each.get("next").json().get("items", [])) for each in self.people]
        self.act("closed")
        for person, items in late:
            for item in items:
                person.answer(item)

    def withdraw(self):
        self.draw.choice(self.people).post("withdraw")
        self.work()

    def import_apart(self, into_study=False):
        rows = [
            f"{kind} {self.steps},{kind},{item.question_id},{self.draw.choice('AB')},{study},2025-01-01"
            for kind, study in (("human", self.site.study.name), ("model", ""))
            for item in self.draw.sample(self.site.dataset.items, 4)
        ]
        path = self.folder / "upload.csv"
        path.write_text("\n".join(["responder,responder_kind,question_id,choice,study,answered_at", *rows]))
        import_results(self.site.store, path, into_study=into_study)

    def import_into_study(self):
        self.import_apart(into_study=True)

    def rename(self):
        self.on_one("rename", self.editable(), f"renamed {self.steps}")

    def remove(self):
        self.on_one("remove", self.editable())

    def stored(self):
        return self.site.store.snapshot().responders

    def editable(self):
        with self.site.store.read() as ledger:
            found = Editable.of(ledger)
        return [each.responder_id for group in (found.models, *found.imports.values()) for each in group]


STEPS = [
    *(Owner.work, Owner.exclude, Owner.restore, Owner.revoke, Owner.close, Owner.withdraw),
    *(Owner.import_apart, Owner.import_into_study, Owner.rename, Owner.remove),
]


def in_file(content, kind, by="responder_id"):
    """Each responder's counted answers, and how many are right."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    rows = [row for row in rows if row["counted"] == "true" and row["responder_kind"] == kind]
    right = Counter(row[by] for row in rows if row["correct"] == "1")
    return {who: (number, right[who]) for who, number in Counter(row[by] for row in rows).items()}


def in_report(report):
    def tally(score):
        return score.items, round(score.accuracy * score.items)

    people = {each.responder_id: tally(each) for each in report.annotators if each.group == "headline"}
    total = (report.human.answers, round(report.human.accuracy * report.human.answers)) if people else ()
    assert total == tuple(map(sum, zip(*people.values(), strict=True)))
    return people, {each.name: tally(each) for each in report.models}


def check(owner):
    site, folder = owner.site, owner.folder
    people, models = in_report(summarise(site.store.snapshot()))
    site.workspace.live.expire()
    live = site.workspace.live.ask(lambda version: version)
    assert in_report(live.report) == (people, models)

    status = study_status.status(site.store, site.study, live.contributions())
    shares = {each.responder_id: each.contribution for each in status.annotators}
    assert {who: (each.counted, each.score.right) for who, each in shares.items() if each.counted} == people
    on_results = {each.responder_id: each.accuracy for each in live.report.annotators}
    assert {who: each.score.accuracy for who, each in shares.items()} == pytest.approx(
        {who: on_results.get(who) for who in shares}
    )
    assert status.overall.answers == sum(number for number, _ in people.values())

    download = owner.client.get("/api/v1/responses.csv", headers=owner.headers).content
    assert (in_file(download, "human"), in_file(download, "model", "responder")) == (people, models)

    export(site.store, folder / "release")
    released = (folder / "release" / "responses.csv").read_bytes()
    assert sorted(in_file(released, "human").values()) == sorted(people.values())
    assert in_file(released, "model", "responder") == models
    return people, models


@pytest.mark.parametrize("seed", range(3))
def test_page_download_export_and_report_agree_after_each_owner_action(
    open_site, tmp_path, monkeypatch, seed
):
    # People's ids decide which items they get.
    ids = random.Random(seed)
    monkeypatch.setattr("secrets.token_hex", lambda size: ids.randbytes(size).hex())
    owner = Owner(open_site(study=STUDY, password="p"), tmp_path, seed)
    for step in [Owner.work] * 3 + owner.draw.sample(STEPS * ROUNDS, len(STEPS) * ROUNDS):
        owner.steps += 1
        step(owner)
        people, models = check(owner)
    with Store(tmp_path / "copy", owner.site.dataset) as copy:
        import_results(copy, tmp_path / "release")
        copied_people, copied_models = in_report(summarise(copy.snapshot()))
    assert (sorted(copied_people.values()), copied_models) == (sorted(people.values()), models)
