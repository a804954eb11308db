from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle

from tests.durability.apps import Forked
from tests.server import Person

STUDY = "items = 24\nanswers_per_item = 5\nitems_per_annotator = 6\n"


def test_two_processes_on_one_postgresql_fill_a_study_exactly(tmp_path, postgres_url):
    servers = [Forked(tmp_path / name, "--database", postgres_url, study=STUDY) for name in "ab"]
    with ExitStack() as stack, ThreadPoolExecutor(12) as pool:
        clients = [stack.enter_context(each.client()) for each in pool.map(stack.enter_context, servers)]

        def work(number):
            """Each request goes to the other process, and each answer to both."""
            turns = cycle(clients if number % 2 else clients[::-1])
            person = Person(next(turns))
            while items := person.next()["items"]:
                for _ in clients:
                    person.client = next(turns)
                    person.answer(items[0])
                person.client = next(turns)

        list(pool.map(work, range(36)))
        assert [client.get("/api/v1/study").json()["state"] for client in clients] == ["full", "full"]
        rows, others = (server.human_rows(120) for server in servers)
    assert rows == others
    assert {row["phase"] for row in rows} == {"main"}
    assert list(Counter(row["question_id"] for row in rows).values()) == [5] * 24
    assert len({(row["responder_id"], row["question_id"]) for row in rows}) == 120
