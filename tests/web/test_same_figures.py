"""Whatever the owner does, the pages, the download, the export and the report give the same figures."""

import csv
import io
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import fmean

import pytest

from seedui.analysis import study_status
from seedui.analysis.answers import Answers
from seedui.analysis.grading import distinct_answers, grading_sample
from seedui.analysis.own_score import tallies
from seedui.analysis.summary import summarise
from seedui.report.document import Text
from seedui.report.release import export
from seedui.report.sections import methods
from seedui.report.sections.main_table import main_table
from seedui.report.sections.people import what_counts
from seedui.results import import_results
from seedui.review import rulings
from seedui.store import Store
from seedui.store.edits import Editable
from seedui.store.verdicts import add_judge, add_verdict, grow_sample
from seedui.study.counting import ACCOUNTS
from seedui.study.people import oversight
from tests.server import Person
from tests.support import make_dataset

SIZE = "items = 9\nitems_per_annotator = 5\npractice = 1\n"
STUDIES = {
    "plain": SIZE + 'access = "invite"\nanswers_per_item = 2',
    "grouped": SIZE
    + """answers_per_item = 1
attention_checks = 1
exclude = { failed_checks = 1 }
cohorts = [{ name = "expert" }, { name = "crowd", answers_per_item = 2 }]
arms = [{ name = "plain" }, { name = "blind", image = false }]
background = [{ question = "Field?", choices = ["a", "b"], cohort_by_choice = { a = "expert", b = "crowd" } }]
""",
}
ROUNDS = 2


def half_typed():
    """A typed item's key is "A", so that "B" is ungraded."""
    dataset = make_dataset(15)
    items = (
        replace(item, choices=(), key="A", answers=("A",), scorer="graded") if n % 2 else item
        for n, item in enumerate(dataset)
    )
    return replace(dataset, items=tuple(items))


class Typist(Person):
    def answer(self, item, choice="A", **more):
        if item["choices"]:
            return super().answer(item, choice, **more)
        return super().answer(item, None, text=choice, **more)


class Owner:
    """Each step is one thing that can happen to a study."""

    def __init__(self, client, folder, seed):
        self.client, self.site, self.folder = client, client.site, folder
        self.draw, self.people, self.steps = random.Random(seed), [], 0
        self.pseudonyms = {}
        self.invited, self.ruled_out = set(), set()
        """Names, and ids."""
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
        settings, name = self.site.study.settings, f"Person {len(self.people)}"
        application = {"background": {"Field?": self.draw.choice("ab")}}
        if settings.access == "invite" or self.draw.random() < 0.4:
            cohort = self.draw.choice(list(settings.cohort_counts))
            application["invite"] = oversight.invite(self.site.store, [name], cohort=cohort)[0].code
            self.invited.add(name)
        self.people.append(person := Typist(self.client, name, **application))
        before = set(self.site.store.snapshot().excluded)
        person.work(self.draw.choice([3, 9, 9]), self.choose)
        self.ruled_out |= set(self.site.store.snapshot().excluded) - before

    def choose(self, item):
        """Most people pass an attention check."""
        asked = re.search("“(.*)”", item["question"])
        if asked and self.draw.random() < 0.7:
            return "ABCD"[item["choices"].index(asked[1])]
        return self.draw.choice("AB")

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
        before = set(self.site.store.snapshot().excluded)
        for person, items in late:
            for item in items:
                person.answer(item, self.choose(item))
        self.ruled_out |= set(self.site.store.snapshot().excluded) - before

    def withdraw(self):
        self.draw.choice(self.people).post("withdraw")
        self.work()

    def import_apart(self, into_study=False):
        rows = [
            f"{kind} {self.steps},{kind},{item.question_id},{given},{study},2025-01-01,{of}"
            for kind, study, of in (("human", self.site.study.name, self.group()), ("model", "", ","))
            for item in self.draw.sample(self.site.dataset.items, 4)
            for given in [("{}," if item.choices else ",{}").format(self.draw.choice("AB"))]
        ]
        path = self.folder / "upload.csv"
        header = "responder,responder_kind,question_id,choice,text,study,answered_at,cohort,arm"
        path.write_text("\n".join([header, *rows]))
        import_results(self.site.store, path, into_study=into_study)

    def group(self):
        return ",".join(self.draw.choice(list(self.site.study.pools)))

    def import_into_study(self):
        self.import_apart(into_study=True)

    def edit_item(self):
        dataset, old = self.site.dataset, self.draw.choice(self.site.study.sample)
        new = replace(old, question=f"{old.question} Again?")
        items = tuple(new if item.fingerprint == old.fingerprint else item for item in dataset)
        self.site.workspace.use_dataset(replace(dataset, items=items))

    def rule(self):
        item = self.draw.choice(self.site.study.sample)
        rulings.rule(self.site.store, item, self.draw.choice(["B", "AB"]), author="Jo")

    def drop(self):
        rulings.drop(self.site.store, [self.draw.choice(self.site.study.sample).question_id])

    def grade(self, judge="", answers=None):
        if answers is None:
            given = distinct_answers(Answers(self.site.store.snapshot()))
            answers = [each for each in given if self.draw.random() < 0.5]
        with self.site.store.write() as change:
            by = judge and add_judge(change, judge, "", {})
            for each in answers:
                right = self.draw.random() < 0.5
                add_verdict(change, each.item, each.text, right, accepted=each.accepted, judge=by)

    def judge(self):
        self.grade("a judge")

    def check_sample(self):
        with self.site.store.write() as change:
            grow_sample(change, 2)
        self.grade(answers=grading_sample(Answers(self.site.store.snapshot())).open)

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
    *(Owner.import_apart, Owner.import_into_study, Owner.rename, Owner.remove, Owner.edit_item),
    *(Owner.rule, Owner.drop, Owner.grade, Owner.judge, Owner.check_sample),
]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def in_file(rows, word, by="responder_id"):
    """Each responder's answers in one figure, and how many are right."""
    rows = [row for row in rows if row["counted_as"] == word]
    right = Counter(row[by] for row in rows if row["correct"] == "1")
    return {who: (number, right[who]) for who, number in Counter(row[by] for row in rows).items()}


def in_report(report):
    def tally(score):
        return score.items, round(score.accuracy * score.items)

    def of_model(n):
        parts = [tally(part.models[n]) for part in report.subsets.values() if part.models[n].items]
        return tuple(map(sum, zip(*parts, strict=True)))

    people, others = (
        {each.responder_id: tally(each) for each in report.annotators if each.group == group}
        for group in ("headline", "other arm")
    )
    return people, others, {each.name: of_model(n) for n, each in enumerate(report.models)}


def check_accounts(report, rows):
    """Every row is in a figure or a stated count."""
    words = Counter(row["counted_as"] for row in rows)
    assert words == +Counter({**report.in_figures, **report.left_out})
    assert all((row["counted"] == "true") == (row["counted_as"] in ("headline", "model")) for row in rows)
    in_figures = {
        "headline": report.human.answers if report.human else 0,
        "other_arm": sum(arm.human.answers for arm in list(report.arms.values())[1:] if arm.human),
        "model": sum(model.items for model in report.models),
    }
    assert in_figures == {word: words[word] for word in in_figures}
    stated = " ".join(block.text for block in what_counts(report) if isinstance(block, Text))
    for account in ACCOUNTS.values():
        if words[account.word] and account.word not in in_figures:
            assert f"{words[account.word]} {account.phrase}" in stated


def check_overall(report, rows, sample):
    scores = defaultdict(list)
    for row in rows:
        if row["counted_as"] == "headline":
            scores[row["subset"]].append((row["question_id"], float(row["score"])))
    sizes = Counter(item.subset for item in sample)
    enough = all(len(scores[name]) >= 10 or len(dict(scores[name])) == size for name, size in sizes.items())
    values = {name: [score for _, score in each] for name, each in scores.items()}
    plain = fmean(score for each in values.values() for score in each)
    expected = fmean([fmean(values[name]) for name in sizes], sizes.values()) if enough else plain
    assert (report.human.accuracy, report.human.weighted) == (pytest.approx(expected), enough)


def check_methods(report, rows, owner):
    """Each count in the methods, against a recount from the rows."""
    text = methods.prose(report)

    def stated(pattern):
        found = re.search(pattern, text)
        return int(found[1].replace(",", "")) if found else 0

    def people(rows):
        return {row["responder_id"] for row in rows}

    headline = [row for row in rows if row["counted_as"] == "headline"]
    counting = [row for row in rows if row["counted_as"] in ("headline", "other_arm")]
    assert stated(r"(\d+) annotators? gave") == len(people(headline))
    assert stated(r"gave (\d+) counted") == len(headline)
    assert stated(r"counted answers? to (?:all )?(\d+)") == len({row["question_id"] for row in headline})
    assert not re.search(r"--\w|\b[a-z]+_[a-z]+\b", text)
    assert stated(r"of the (\d+) annotators? who answered elsewhere") == len(
        people(row for row in counting if "Person" not in row["responder"])
    )
    planned = sum(pool.wanted * len(pool.items) for pool in owner.site.study.pools.values())
    assert stated(r"Of the (\d+) answers planned") == (planned if len(counting) < planned else 0)
    assert stated(r"planned[^,]*, (\d+) count") == (len(counting) if len(counting) < planned else 0)
    for arm in report.arms:
        own = people(row for row in counting if row["arm"] == arm)
        assert stated(rf"“{arm}” \([^)]*; (\d+) annotator") == len(own)
    cohorts = {name: people(row for row in headline if row["cohort"] == name) for name in report.cohorts}
    if sum(map(bool, cohorts.values())) > 1:
        for name, own in cohorts.items():
            assert stated(rf"from “{name}” \((\d+) annotator") == len(own)

    def way(name):
        return "invitation" if name in owner.invited else "open link" if "Person" in name else "imported"

    ways = Counter(map(way, {row["responder_id"]: row["responder"] for row in counting}.values()))
    for word in ("invitation", "open link", "imported"):
        assert (word in text) == (word in ways)
        if len(ways) > 1:
            assert stated(rf"(\d+) [a-z ]*{word}") == ways[word]

    snapshot = owner.site.store.snapshot()
    sample = {item.question_id for item in owner.site.study.sample}
    ours = [
        row
        for row in rows
        if row["counted_as"] not in ("attention_check", "earlier_version")
        and row["responder_kind"] == "human"
        and (
            "Person" in row["responder"]
            or (snapshot.is_enrolled(row["responder_id"]) and row["question_id"] in sample)
        )
    ]
    gone = people(row for row in ours if row["excluded"] == "true")
    assert stated(r"(\d+) annotators? w\w+ excluded") == len(gone)
    assert stated(r"overruled the rules to keep (\d+)") == len((people(ours) - gone) & owner.ruled_out)
    assert "Nobody was excluded" not in text or not any(row["counted_as"] == "excluded" for row in rows)


def check(owner):
    site, folder = owner.site, owner.folder
    report = summarise(site.store.snapshot())
    people, others, models = found = in_report(report)
    site.workspace.live.expire()
    live = site.workspace.live.ask(lambda version: version)
    assert in_report(live.report) == found and live.report.human == report.human

    status = study_status.status(site.store, site.study, live.contributions())
    shares = {each.responder_id: each.contribution for each in status.annotators}
    counted = {who: (each.counted, each.score.right) for who, each in shares.items() if each.counted}
    assert counted == people | others
    on_results = {each.responder_id: each.accuracy for each in live.report.annotators}
    assert {who: each.score.accuracy for who, each in shares.items()} == pytest.approx(
        {who: on_results.get(who) for who in shares}
    )
    assert status.overall.answers == sum(number for number, _ in counted.values())
    assert not (status.state in ("closed", "full") and live.forecast().answers_left)

    rows = rows_of(owner.client.get("/api/v1/responses.csv", headers=owner.headers).content)
    assert (
        in_file(rows, "headline"),
        in_file(rows, "other_arm"),
        in_file(rows, "model", "responder"),
    ) == found
    check_accounts(report, rows)
    ungraded = Counter(row["counted_as"] for row in rows if row["graded_by"] == "ungraded")
    assert ungraded["headline"] == (report.human.ungraded if report.human else 0)
    assert ungraded["model"] == sum(each.ungraded for each in report.models)
    with site.store.read() as ledger:
        for each in report.models:
            own = tallies(ledger, site.dataset, each.responder_id)[0]
            assert (own.answered, own.right) == models[each.name] or not each.items
    if report.human:
        check_overall(report, rows, site.study.sample)
        check_methods(report, rows, owner)
    for each in report.annotators:
        assert owner.pseudonyms.setdefault(each.responder_id, each.name) == each.name

    export(site.store, folder / "release")
    released = rows_of((folder / "release" / "responses.csv").read_bytes())
    names = {each.responder_id: each.name for each in report.annotators}
    for word, own in (("headline", people), ("other_arm", others)):
        assert in_file(released, word, "responder") == {names[who]: each for who, each in own.items()}
    assert in_file(released, "model", "responder") == models
    return report


@pytest.mark.parametrize(("study", "seed"), [("plain", 0), ("grouped", 1), ("grouped", 2)])
def test_page_download_export_and_report_agree_after_each_owner_action(
    open_site, tmp_path, monkeypatch, study, seed
):
    # People's ids decide which items they get.
    ids = random.Random(seed)
    monkeypatch.setattr("secrets.token_hex", lambda size: ids.randbytes(size).hex())
    monkeypatch.setattr("secrets.choice", ids.choice)
    owner = Owner(open_site(study=STUDIES[study], dataset=half_typed(), password="p"), tmp_path, seed)
    for step in [Owner.work] * 3 + owner.draw.sample(STEPS * ROUNDS, len(STEPS) * ROUNDS):
        owner.steps += 1
        step(owner)
        report = check(owner)
    with Store(tmp_path / "copy", owner.site.dataset) as copy:
        import_results(copy, tmp_path / "release")
        copied = summarise(copy.snapshot())
    assert main_table(copied) == main_table(report)
    assert (copied.in_figures, copied.joined_by) == (report.in_figures, report.joined_by)
    assert (copied.human, copied.grading) == (report.human, report.grading)
