import gradio as gr

from seedui.ui.audit import unless_overtaken
from seedui.web import grading_actions
from tests.support import add_answers, dataset_of, typed_item

ITEMS = dataset_of(*(typed_item("graded", "Lima", name=f"q{n}") for n in range(3)))


def test_a_sitting_counts_as_a_look_at_its_own_items_and_a_lost_item_holds_up_no_verdict(
    open_site, monkeypatch
):
    monkeypatch.setattr(grading_actions, "_SITTING", 2)
    client = open_site(dataset=ITEMS, owner=True)
    store = client.site.store
    add_answers(store, "Ann", dict.fromkeys(ITEMS.by_id, "Quito"))

    def act(action, **form):
        return client.post("/api/v1/actions", json={"action": action, "form": form}).json()["result"]

    first = act("start_grading", name="ungraded")
    looks = {each.fingerprint for each in store.snapshot().events if each.kind == "reveal"}
    assert (looks, first["more"]) == ({card["item"] for card in first["cards"]}, True)
    graded, skipped = first["cards"]
    verdicts = [graded | {"item": "gone", "right": True}, graded | {"right": False}]
    assert act("grade", verdicts=verdicts) == {"left_out": 1}
    [last] = act("start_grading", name="ungraded", start=1)["cards"]
    assert {graded["item"], skipped["item"], last["item"]} == set(ITEMS.by_fingerprint)


def test_a_redraw_that_ends_after_a_later_one_draws_nothing():
    page, drawn = {}, []
    quick = unless_overtaken(lambda viewer: ["the next item"])
    slow = unless_overtaken(lambda viewer: drawn.append(quick(viewer, page)) or ["the first item"])
    assert (slow(None, page), drawn) == (gr.skip(), [["the next item"]])
