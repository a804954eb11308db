"""From answers to a paper: what the commands give is pasted, with no edit, into two columns."""

import csv
import json
import re
import shutil

import pytest

from seedui.items import open_dataset
from seedui.results import import_results
from seedui.review.examples import star
from seedui.review.tags import is_wrong, tag
from seedui.store import Reply, Store
from tests.report.studies import answer
from tests.report.test_latex import assert_fits_a_paper, pytestmark  # noqa: F401
from tests.support import outside_data, run_seedui

MODELS = {"scripted-careful": 0.8, "scripted_hasty (v2)": 0.35}
TAGS = ("perception", "reasoning", "perception", "reading text", "knowledge", "perception", "reasoning")


def with_choice_counts(vlat, folder):
    """VLAT's questions, which have no column but the subset to break down by."""
    with (vlat / "questions.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            row | {"format": f"{len(json.loads(row['choices']))} choices"} for row in csv.DictReader(file)
        ]
    with (folder / "VLAT.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    shutil.copy(vlat / "blank.png", folder)
    return str(folder / "VLAT.csv")


def fill(store, people):
    if people:
        import_results(store, people)
    else:
        for n in range(6):
            answer(store, f"p{n}", store.dataset, 0.6 + n / 20, details={"simulated": True})
    reply = Reply("The **axis** is linear, so I read the value off it and take the nearest choice.")
    details = {"model": "scripted", "prompt": "evalscope", "settings": {"temperature": 0.0}}
    ids = [
        answer(store, name, store.dataset, skill, kind="model", details=details, reply=reply)
        for name, skill in MODELS.items()
    ]
    for who in ids:
        with store.read() as ledger:
            wrong = [item for item in store.dataset if is_wrong(ledger, who, item)]
        for n, item in enumerate(wrong):
            tag(store, who, item, TAGS[n % len(TAGS)])
    star(store, wrong[0], ids)


@pytest.mark.parametrize("people", ["real", "simulated"])
def test_a_two_column_paper_compiles_from_what_the_report_gives(tmp_path, people):
    vlat = outside_data("people", "vlat") if people == "real" else None
    data = with_choice_counts(vlat, tmp_path) if vlat else "sample"
    with Store(tmp_path / "state", open_dataset(data)) as store:
        fill(store, vlat and vlat / "responses.csv")

    def latex(*flags):
        run = run_seedui(
            "report", "--format", "latex", "--data", data, "--state", "state", *flags, cwd=tmp_path
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    whole = latex("--figures", "figures")
    figures = re.findall(r"\\begin\{figure\}.*?\\end\{figure\}", whole, re.DOTALL)
    (example,) = (tmp_path / "figures").glob("example-*.tex")
    pasted = [
        latex("--table", "main"),
        latex("--table", "main", "--by", "format" if vlat else "subtype"),
        re.search(r"\\subsection\*\{Methods\}.*?(?=\\clearpage)", whole, re.DOTALL)[0],
        *(each for each in figures if re.search(r"/(errors|by-subset)\.pdf", each)),
        example.read_text(encoding="utf-8"),
    ]
    text = " ".join(assert_fits_a_paper(tmp_path, "\n\n".join(pasted)))
    for words in (
        "Table 2",
        "Figure 3",
        "Median",
        "Why answers were wrong",
        "Statistics.",
        "scripted-careful",
    ):
        assert words in text
    assert not re.search(r"\s(--|–)[a-z]", text), "No flag's name is in it."
