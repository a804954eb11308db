from seedui.store import Reply, Responder, Response, Store, Variant
from seedui.store.events import RenameEvent
from tests.support import make_dataset

MODEL = Responder("m1", "model", "first")


def test_a_variant_follows_its_model_s_name(store):
    variant = Variant("rotation", 2).responder(MODEL)
    assert variant.name == "first (rotation 2)"
    late = Variant("repeat", 2).responder(MODEL)
    with store.write() as change:
        change.add_responder(variant)
        change.add_responder(MODEL)
        change.add_event(RenameEvent("m1", name="second"))
        change.add_responder(late)
    with Store(store.state, store.dataset) as reopened:
        for each in (store, reopened):
            names = {responder.name for responder in each.snapshot().responders.values()}
            assert names == {"second", "second (rotation 2)", "second (repeat 2)"}


def test_what_a_server_said_is_in_every_process_s_snapshot(tmp_path, database_url):
    dataset = make_dataset()
    replies = {"r0": Reply("A", input_tokens=0, model_version="v1"), "r1": Reply("A")}
    with Store(tmp_path, dataset, database_url) as writer, Store(tmp_path, dataset, database_url) as reader:
        with writer.write() as change:
            change.add_responder(MODEL)
            for item, (id_, reply) in zip(dataset, replies.items(), strict=False):
                change.add_response(Response(id_, "m1", item.fingerprint, 1.0, "A"), item, reply)
        for each in (writer, reader):
            assert each.snapshot().provenance == {"r0": ("v1", "", 0, None, "")}
