import json
import re

import pytest

from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.items.layouts import seed_bench
from seedui.models.prompts import prompt_text
from tests.items import forms
from tests.items.forms import ROWS, save
from tests.support import png, run_seedui


@pytest.fixture
def inspect(capsys):
    def run(*arguments):
        build("inspect")(["inspect", *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr()

    return run


def test_items_are_json_lines_and_warnings_stay_off_stdout(tmp_path, inspect):
    rows = [ROWS[0] | {"question": "One\u2028line?"}, *ROWS[1:]]
    printed = inspect(save(tmp_path, forms.FORMS["csv"](rows)), "--items")
    lines = [json.loads(line) for line in printed.out.splitlines()]
    assert len(lines) == 5
    assert lines[0] == {
        "question_id": "0",
        "question": "One\u2028line?",
        "choices": ["None", "N/A", "007", "1.50"],
        "key": "B",
        "subset": "chart",
        "subtype": "",
        "image_id": "text_rich/1.png",
        "images": 1,
        "context": "",
        "scorer": "choice",
        "answers": [],
        "precision": None,
        "tolerance": "",
    }
    assert "row 6: choices A and C are the same. Either one counts as right." in printed.err


def test_the_summary_counts_subsets_images_and_prompt_lengths(tmp_path, inspect):
    path = save(tmp_path, forms.FORMS["csv"](ROWS))
    lengths = [len(prompt_text(item)) for item in load_items(path)[:2]]
    out = inspect(path).out
    assert "5 items on 3 images: 3 at 16×16" in out
    assert re.search(rf"chart +2 +1 +0 +{sum(lengths) / 2:.2f} +{min(lengths)} +{max(lengths)}", out)
    assert "1 warning" in out
    assert "published" not in out


def test_a_part_of_the_benchmark_is_compared_with_the_published_figures(tmp_path, inspect):
    out = inspect(save(tmp_path, forms.vlmevalkit_files())).out
    assert re.search(r"published +2,277 +393\.01 +280 +710", out)
    assert "differs from the published figures in: chart, map, web, overall." in out


def test_a_copy_with_the_published_figures_is_said_to_match(tmp_path, inspect):
    row = ROWS[0] | dict(zip(forms.CHOICES, "wxyz", strict=True)) | {"question": "?"}
    frame = len(prompt_text(load_items(save(tmp_path, forms.authors_files([row])))[0])) - 1
    rows = []
    for subset, figures in seed_bench.PUBLISHED.items():
        rest = figures.items - 2
        usual, longer = divmod(round(figures.mean * figures.items) - figures.shortest - figures.longest, rest)
        for length in (figures.shortest, figures.longest, *(usual + (n < longer) for n in range(rest))):
            fields = {"question_id": str(len(rows)), "question": "?" * (length - frame)}
            rows.append(row | fields | {"question_image_type": subset})
    path = save(tmp_path, {"renamed.json": json.dumps(rows)})
    assert "matches the published figures" in inspect(path).out


def test_every_problem_is_listed_with_its_row_and_the_exit_is_2(tmp_path):
    changes = [{}, {"question_id": "0"}, {"answer": "E"}, {"data_id": "gone.png"}, {"data_id": "[cut].png"}]
    rows = [row | change for row, change in zip(ROWS, changes, strict=True)]
    files = forms.own_files("q.csv", forms.delimited(rows)) | {"[cut].png": png(size=(99, 99))[:-40]}
    done = run_seedui("inspect", save(tmp_path, files))
    assert done.returncode == 2
    assert 'row 3: the question_id "0" is repeated from row 2' in done.stdout
    assert 'row 4: the answer "E" is not one of A to D' in done.stdout
    assert 'row 5: the image "gone.png" is missing' in done.stdout
    assert 'row 6: the image "[cut].png" is broken' in done.stdout
    assert done.stderr.startswith("Error: q.csv has 4 problems.")


def test_no_items_are_printed_from_a_file_with_a_problem(tmp_path, inspect, capsys):
    with pytest.raises(SeeduiError, match="1 problem"):
        inspect(save(tmp_path, forms.FORMS["csv"]([*ROWS, ROWS[0]])), "--items")
    assert capsys.readouterr().out == ""


def test_the_flags_settle_what_a_file_leaves_open(tmp_path, inspect):
    save(tmp_path, {"a.png": png()})
    path = save(tmp_path, {"set/q.csv": "question,A,B,answer,image\nГде?,x,y,1,../a.png".encode("cp1251")})
    out = inspect(path, "--items", "--key-base", 0, "--encoding", "cp1251", "--allow-outside-paths").out
    assert (json.loads(out)["question"], json.loads(out)["key"]) == ("Где?", "B")
