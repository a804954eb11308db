"""A simulated study with cohorts, arms, screening and one person who copies a model."""

import random

from seedui.store import Details, Responder, Response, response_id
from seedui.store.events import BackgroundEvent, TurnedAwayEvent
from tests.report.studies import START, STUDY, answer, begin

ARMS = [
    {"name": "usual"},
    {"name": "none", "image": False, "instructions": "Guess, then give C0DE-77."},
    {"name": "hinted", "model_hint": "m", "time_limit": 20.0},
]
SKILL = {"expert": 0.9, "crowd": 0.7}


def grouped_study(store):
    """`crowd 0` of the first arm copies the model, and so does everyone with a hint until time runs out."""
    items, draw = store.dataset.items, random.Random(2)
    model = answer(store, "m", items, 0.7, kind="model")
    answer(store, "m (no image)", items, 0.3, kind="model", details={"variant": "no image"})
    begin(
        store,
        arms=ARMS,
        cohorts=[{"name": "expert", "answers_per_item": 4}, {"name": "crowd"}],
        answers_per_item=6,
        items_per_annotator=len(items),
        confidence=True,
        watch_page=True,
        completion_code="C0DE-77",
        background=[
            {"question": "Adult?", "choices": ["yes", "no"], "turn_away": ["no"]},
            {"question": "Town?"},
        ],
    )
    with store.write() as change:
        said = {at: each.choice for at, each in change.ledger.answers(model).items()}
        change.add_responder(Responder("minor", "human", "minor", STUDY))
        change.add_event(TurnedAwayEvent("minor", by="background"))
        people = [("expert", n) for n in range(4)] + [("crowd", n) for n in range(6)]
        for arm, (cohort, n) in ((each["name"], person) for each in ARMS[::-1] for person in people):
            who = f"{arm} {cohort} {n}"
            change.add_responder(Responder(who, "human", who, STUDY, Details(cohort=cohort, arm=arm)))
            change.add_event(BackgroundEvent(who, answers={"Adult?": "yes", "Town?": "Smallville"}))
            for place, item in enumerate(items):
                at, sure = item.fingerprint, draw.random() < (0.1 if arm == "none" else SKILL[cohort] - 0.1)
                choice = item.key if sure else draw.choice("ABCD")
                fields = {"confidence": draw.choice((3, 4, 5) if sure else (1, 2, 3)), "unsure": not sure}
                if arm == "hinted":
                    choice = said[at] if place else None
                    fields |= {"shown_hint": said[at], "status": "answered" if place else "timeout"}
                elif who == "usual crowd 0":
                    choice = said[at]
                    fields["page_signs"] = "copied" if place < 3 else ""
                when = START + change.ledger.seq * 7
                change.add_response(
                    Response(response_id(who, at), who, at, when, choice, study=STUDY, **fields), item
                )
