import csv
import json
import re
import threading

from playwright.sync_api import expect

from seedui.items import open_dataset
from seedui.results import import_results
from seedui.store import Store
from tests.model_server import ModelServer
from tests.support import png

MARKUP = "<img src=x onerror=alert(1)> $x$"
ANSWERS = {f"{word} {n}": f"q{n}" for n in range(25) for word in ("near", "close", "far", "off")}
ACTIONS = "**/api/v1/actions"


def is_good(text):
    return text.startswith(("near", "close"))


def test_a_hundred_answers_take_a_hundred_presses_and_the_owner_overrules_the_judge(serve, visit, tmp_path):
    (tmp_path / "map.png").write_bytes(png(1, (400, 300)))
    rows = [
        {"id": f"q{n}", "question": f"Where is {n}?", "answer": "here", "image": "map.png"} for n in range(25)
    ]
    (tmp_path / "items.json").write_text(json.dumps(rows))
    dataset, may_reply = open_dataset(str(tmp_path / "items.json")), threading.Event()

    def add(*answers):
        with (tmp_path / "answers.csv").open("w", newline="") as file:
            csv.writer(file).writerows(
                [("responder", "responder_kind", "arm", "question_id", "text"), *answers]
            )
        with Store(server.state, dataset) as store:
            import_results(store, [tmp_path / "answers.csv"])

    def marks(answers):
        with Store(server.state, dataset) as store:
            found = store.snapshot().marks
        return {text: found.mark(dataset.by_id[at], text) for text, at in answers.items()}

    with ModelServer(lambda call: may_reply.wait(30) and "VERDICT: wrong") as judge:
        server = serve("--model", "umpire", "--api-url", judge.url, data=tmp_path / "items.json")
        givers = {
            "near": ("human", "plain"),
            "far": ("human", "timed"),
            "close": ("model", ""),
            "off": ("model", ""),
        }
        add(
            *((f"Giver {(word := text.split()[0])}", *givers[word], at, text) for text, at in ANSWERS.items())
        )

        page = visit(server.owner_link)
        grading, answer = page.get_by_test_id("grading"), page.get_by_test_id("answer-to-grade")
        page.get_by_role("tab", name="Audit").click()
        expect(grading).to_contain_text("100 answers that no rule can settle")
        assert not re.search("near|Where is", grading.inner_html())
        page.evaluate("addEventListener('keydown', () => (window.presses = (window.presses ?? 0) + 1), true)")
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("grading-item-image")).to_be_visible()

        # No press waits for anything. Half way the server is cut off, and a slip is undone.
        for n in range(100):
            if n == 50:
                page.route(ACTIONS, lambda route: route.abort())
                page.keyboard.press("w" if is_good(answer.text_content()) else "a")
                page.keyboard.press("u")
            page.keyboard.press("a" if is_good(answer.text_content()) else "w")
        assert page.evaluate("presses") == 103
        expect(grading.get_by_role("alert")).to_contain_text("Not saved yet")
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        page.unroute(ACTIONS)
        expect(grading.get_by_role("button", name="Graded by you 100")).to_be_visible()
        assert marks(ANSWERS) == {text: (is_good(text), "owner") for text in ANSWERS}
        assert "Giver" not in grading.inner_html()

        add(("Giver late", "model", "", "q0", MARKUP))
        expect(page.get_by_test_id("judge")).to_contain_text("needs 1 call")
        page.get_by_role("button", name="Judge with umpire").click()
        page.get_by_role("dialog").get_by_role("button", name="Judge with umpire").click()
        page.get_by_role("button", name="Stop", exact=True).click()
        expect(page.get_by_role("button", name="Stop waiting")).to_be_visible()
        may_reply.set()
        grading.get_by_role("button", name="Judged 1").click()
    page.keyboard.press("Enter")
    expect(answer).to_have_text(MARKUP)
    expect(grading).to_contain_text("The judge says wrong")

    # The server draws its part anew, and the answer on screen stays.
    page.get_by_role("button", name="Draw a sample of answers").click()
    page.get_by_role("dialog").get_by_role("button", name="Draw a sample of answers").click()
    expect(page.get_by_test_id("grading-sample")).to_contain_text("100 of its 101 answers")
    page.keyboard.press("a")
    expect(page.get_by_test_id("grading-sample")).to_contain_text("101 of its 101 answers")
    expect(grading).to_contain_text("All verdicts are saved")
    assert marks({MARKUP: "q0"})[MARKUP] == (1, "owner")

    page.keyboard.press("u")
    grading.get_by_role("button", name="Check this key").click()
    desk = page.get_by_test_id("audit-desk")
    expect(desk.get_by_role("heading")).to_have_text("Where is 0?")
    desk.get_by_role("button", name="near 0").click()
    page.keyboard.press("Enter")
    expect(desk).to_contain_text("q0: key changed to “near 0”")
