import random

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.live import LiveFigures
from seedui.compare.picks import PickTable, take_poll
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


@pytest.mark.parametrize("seed", range(12))
def test_picks_that_follow_the_record_equal_those_made_anew(tmp_path, seed):
    rng = random.Random(seed)
    with Store(tmp_path, make_dataset(24)) as store:
        table = PickTable(store, LiveFigures(store))
        for _ in range(12):
            with store.write() as change:
                for _ in range(10):
                    act(change, rng)
            figures, poll = Figures(store.snapshot()), table.poll(now=True)
            assert poll.votes == take_poll(figures).votes
            human = figures.report.human
            assert sum(sum(each.values()) for each in poll.votes.values()) == (human.answers if human else 0)
            anew = PickTable(store, LiveFigures(store))
            for who in poll.labels:
                assert table.picks(who).vote.tolist() == anew.picks(who).vote.tolist()
