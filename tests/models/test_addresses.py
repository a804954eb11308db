"""One model's name at two servers."""

import pytest

from seedui.errors import SeeduiError
from seedui.models.endpoints import Endpoint
from seedui.results import import_results
from seedui.store import Store, edits
from seedui.web.actions import OwnerAction, perform
from tests.model_server import error
from tests.models.test_ask import ask
from tests.models.test_eval_command import evaluate
from tests.support import download_csv, make_dataset
from tests.web.test_comparing import OWNER


def test_another_server_gets_no_stored_answers_until_it_is_named_or_called_the_same(serve, tmp_path):
    first, second = serve(), serve()
    evaluate(first, tmp_path, "--limit", "1")
    with pytest.raises(SeeduiError, match=f"{first.url}.*{second.url}.*--name.*--same-model"):
        evaluate(second, tmp_path, "--limit", "1")
    assert evaluate(second, tmp_path, "--limit", "1", "--name", "other").exit_code == 0
    assert evaluate(second, tmp_path, "--limit", "1", "--same-model").exit_code == 0
    assert len(second.calls) == 3
    for server in (first, second):
        assert evaluate(server, tmp_path, "--limit", "2").exit_code == 0


def test_a_removed_or_imported_run_is_not_handed_on_either(store, serve, run, tmp_path):
    run(serve())
    (tmp_path / "log.csv").write_bytes(download_csv(store))
    edits.remove(store, "m")
    with Store(tmp_path / "other", make_dataset()) as other:
        import_results(other, tmp_path / "log.csv")
        for each in (store, other):
            with pytest.raises(SeeduiError, match="same model"):
                run(serve(), on=each)
    assert not store.snapshot().responders


def test_an_address_that_never_answered_has_no_claim(store, serve, run):
    broken, working = serve(error(500, "Oops")), serve()
    run(broken, store.dataset[:1])
    assert run(working, store.dataset[:2]).answered == run(working, store.dataset[:2]).earlier == 2
    with pytest.raises(SeeduiError, match="same model"):
        run(broken)


def test_compare_does_not_ask_another_server_in_a_models_name(store, serve, run):
    run(serve(), store.dataset[:1])
    other = serve()
    assert "same model" in ask(store, other)[-1].failure
    assert (len(other.calls), len(store.snapshot().responses)) == (0, 1)


def test_a_model_from_the_apps_flags_waits_for_the_owners_word(open_site, serve, run):
    run(serve(), on=open_site().site.store)
    site = open_site(endpoints=[moved := Endpoint(model="m", api_url=serve().url)]).site
    who, form = moved.responder.responder_id, {"subsets": ["map"], "limit": "", "repeats": ""}
    start = OwnerAction(action="start_run", who=who, form=form | {"answered": False, "circular": False})
    with pytest.raises(SeeduiError, match="same model"):
        perform(site, OWNER, start)
    perform(site, OWNER, OwnerAction(action="same_model", who=who))
    perform(open_site(endpoints=[moved]).site, OWNER, start)
