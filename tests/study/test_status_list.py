from seedui.analysis import study_status
from seedui.analysis.figures import Figures
from seedui.study.people import oversight
from tests.server import Person
from tests.support import make_dataset, status_of


def test_a_list_of_some_annotators_still_counts_everyone(open_site):
    client = open_site(study="answers_per_item = 1\nitems_per_annotator = 5", dataset=make_dataset(18))
    store, study = client.site.store, client.site.study
    for answers in (5, 2, 0, 3):
        person = Person(client)
        person.next()
        person.work(answers)
    oversight.set_state(store, study, "closed")
    everyone = status_of(store, study).annotators
    assert [each.state for each in everyone] == ["finished", "unfinished", "no work", "finished"]
    given = Figures(store.snapshot()).contributions()
    some = study_status.status(store, study, given, listed={everyone[1].responder_id})
    assert (some.annotators, some.finished, some.joined) == ([everyone[1]], 2, 4)
