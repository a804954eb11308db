import random

import pytest

from seedui.analysis.answers import Answers
from seedui.analysis.roster import Roster
from seedui.compare.picks import VOTES, ItemIndex, PickTable, count_votes, leader
from seedui.scoring import score
from seedui.store import Details, Responder, Response, Store, response_id
from seedui.store.events import EnrolmentEvent, ExclusionEvent, RenameEvent, StudyEvent
from tests.support import make_dataset


def act(change, rng):
    """Something that can happen to a record, most often an answer."""
    items, known, draw = change.dataset.items, list(change.ledger.responders), rng.random()
    if draw < 0.2 or not known:
        details = Details(
            simulated=rng.random() < 0.5, imported=rng.random() < 0.2, arm=rng.choice(["", "", "a", "b"])
        )
        kind, study = rng.choice(["human"] * 4 + ["model"]), rng.choice(["", "s", "s"])
        change.add_responder(Responder(f"r{change.ledger.seq}", kind, rng.choice("XY"), study, details))
        return
    person = change.ledger.responders[rng.choice(known)]
    who = person.responder_id
    if draw < 0.21:
        sample = [item.fingerprint for item in items[2:]]
        change.add_event(StudyEvent("s", settings={"answers_per_item": 1}, sample=sample))
    elif draw < 0.22:
        change.withdraw(who)
    elif draw < 0.27:
        excluded = ExclusionEvent(who, excluded=rng.random() < 0.7, reason="why", by="owner")
        change.add_event(rng.choice([excluded, EnrolmentEvent(who), RenameEvent(who, name="Z")]))
    else:
        item = rng.choice(items)
        given = response_id(who, item.fingerprint), who, item.fingerprint, rng.random(), rng.choice("AB")
        phase = rng.choice(["main"] * 6 + ["practice"])
        change.add_response(
            Response(*given, phase=phase, study=person.study, assisted=rng.random() < 0.1), item
        )


def categories(answers, item):
    rows = zip(answers.responses, answers.category, answers.plain, strict=True)
    return {each.response_id: rest for each, *rest in rows if each.fingerprint == item.fingerprint}


@pytest.mark.parametrize("seed", range(12))
def test_the_index_counts_each_item_as_the_whole_record_does(tmp_path, seed):
    rng = random.Random(seed)
    with Store(tmp_path, make_dataset(24)) as store:
        index = ItemIndex(store)
        table = PickTable(index)
        for _ in range(12):
            with store.write() as change:
                for _ in range(10):
                    act(change, rng)
            index.follow()
            whole = Answers(store.snapshot())
            assert list(index.labels().values()) == Roster(whole, names=True).labels
            for item in rng.sample(store.dataset.items, 4):
                assert categories(index.answers_to([item.fingerprint]), item) == categories(whole, item)
            picks, votes = table.of(VOTES), count_votes(whole)
            assert {
                each.fingerprint: picks.score[n] for n, each in enumerate(whole.items) if picks.given[n]
            } == {each: score(store.dataset.by_fingerprint[each], leader(votes[each])) for each in votes}
