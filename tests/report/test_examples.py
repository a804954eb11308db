import io
import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from seedui.analysis.examples import starred_examples
from seedui.analysis.figures import Figures
from seedui.items import Picture
from seedui.report.formats import Format, render_errors_table
from seedui.report.formats.examples import write_examples
from seedui.review import rulings, tags
from seedui.review.examples import filled, star
from seedui.store import Store
from seedui.store.events import RevealEvent
from tests.report.test_latex import PAPER, compiled
from tests.support import add_answers, dataset_of, make_dataset, typed_item

REPLY = r"**First** look: $\frac{1}{2}$ or $\nosuch{x}$, for $5. " + "And so on. " * 900 + "So it is east."
RED, BLUE = (255, 0, 0), (0, 0, 255)


class RedOverBlue:
    def read(self):
        image, buffer = Image.new("RGB", (16, 16), BLUE), io.BytesIO()
        image.paste(RED, (0, 0, 16, 8))
        image.save(buffer, "PNG")
        return Picture(buffer.getvalue(), "image/png")


@pytest.fixture
def owner(open_site):
    first, *rest = make_dataset()
    first = replace(first, question_id="50% of_a/b", image_id="flag", image=RedOverBlue())
    client = open_site(dataset=dataset_of(first, *rest), owner=True)
    store, item = client.site.store, client.site.dataset[0]
    for name, letter in (("Ada", "A"), ("Bo", "A"), ("Cy", "B")):
        add_answers(store, name, {item.question_id: letter})
    add_answers(store, "Peeker", {item.question_id: "D"}, assisted=True)
    for name in ("shown & told", "unchosen"):
        add_answers(store, name, {item.question_id: "C"}, "model", REPLY)
    tags.tag(store, "id-shown & told", item, "perception", "private")
    star(store, item, ["id-shown & told", "id-Ada", "votes"])
    return client


def test_an_example_has_the_baselines_votes_and_the_key_in_force_until_it_is_dropped(owner):
    store, item = owner.site.store, owner.site.dataset[0]
    rulings.rule(store, item, ["C"], author="", reason="")
    (example,) = starred_examples(Figures(store.snapshot()))
    assert [(each.votes, each.is_right) for each in example.options] == [(2, 0), (1, 0), (0, 1), (0, 0)]
    assert [(each.model, each.score, each.tag) for each in example.replies] == [("shown & told", 1, "")]
    rulings.drop(store, [item.question_id])
    assert owner.get("/api/v1/examples.zip").status_code == 404


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_the_latex_download_has_an_example_that_fits_a_column_and_is_a_look(owner, tmp_path):
    store = owner.site.store
    zipfile.ZipFile(io.BytesIO(owner.get("/api/v1/report-latex.zip").content)).extractall(tmp_path)
    assert [each.fingerprint for each in store.snapshot().events_of(RevealEvent)] == [
        store.dataset[0].fingerprint
    ]
    assert "figures/errors.pdf" in (tmp_path / "report.tex").read_text()
    drawn = Image.open(tmp_path / "figures/example-50-of-a-b.png").convert("RGB")
    assert drawn.width == 1200 and [drawn.getpixel((600, y)) for y in (50, 900)] == [RED, BLUE]
    table = render_errors_table(Figures(store.snapshot()).report, Format.LATEX)
    body = rf"\begin{{document}}Text. {table}\input{{figures/example-50-of-a-b}}\end{{document}}"
    log, pages = compiled(tmp_path, "paper", PAPER + body)
    text = " ".join(pages)
    assert "Overfull" not in log and "too large" not in log
    for part in (
        "Question 0?",
        "n = 3",
        "wrong: perception",
        "First look",
        "[…]",
        "So it is east.",
        "knowledge",
    ):
        assert part in text
    assert not any(part in text for part in ("**", "Ada", "unchosen", "private"))


def test_a_click_items_example_draws_the_box_and_the_clicks_where_they_are(tmp_path):
    item = replace(typed_item("point", "0, 0, 8, 4"), image=RedOverBlue(), image_size=(16, 16))
    with Store(tmp_path, dataset_of(item)) as store:
        add_answers(store, "Ada", {"t": "12, 4"})
        star(store, item, [add_answers(store, "m", {"t": "4, 12"}, "model")])
        (example,) = filled(starred_examples(Figures(store.snapshot())), store)
    assert [(each.text, each.votes) for each in example.options] == [("inside the box", 0), ("outside it", 1)]
    drawn = Image.open(write_examples([example], tmp_path)[1]).convert("RGB")
    # The image is 944 pixels square, and starts 128 from the left and 6 from the top.
    at = [drawn.getpixel((128 + 59 * x, 6 + 59 * y)) for x, y in ((8, 2), (12, 4), (4, 12), (12, 12))]
    assert at[:2] == [(22, 101, 52), (11, 99, 197)] and at[2] != BLUE and at[3] == BLUE
