"""Rebuild the README's table from real people's answers to five tests of chart reading.

    python scripts/docs/write_main_table.py FOLDER [--readme README.md]

The answers are Verma and Fan's (2025), in `analysis/dataframes/` of the repository in `SOURCE`, at commit
f9f3ffd. FOLDER holds them as questions.csv and responses.csv (responder, question_id, choice), with each
test as a subset, and the authors' own figures as published.csv (category, mean, ci_lower, ci_upper).
"""

import argparse
import csv
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.report.formats import markdown
from seedui.report.sections.main_table import MainCell, MainRow, as_block, main_table
from seedui.results import import_results
from seedui.store import Store

START, END = "<!-- main table: start -->", "<!-- main table: end -->"
SOURCE = "https://github.com/cogtoolslab/viz_item_measures_cogsci2025"


def table(folder: Path) -> str:
    with (folder / "published.csv").open(encoding="utf-8-sig", newline="") as file:
        published = {
            row["category"]: MainCell(*(float(row[name]) for name in ("mean", "ci_lower", "ci_upper")))
            for row in csv.DictReader(file)
        }
    with (
        TemporaryDirectory() as state,
        Store(Path(state), open_dataset(str(folder / "questions.csv"))) as store,
    ):
        import_results(store, folder / "responses.csv")
        report = summarise(store.snapshot())
    main = main_table(report)
    # No row for chance: the source gives only right or wrong, so the two choices are stand-ins.
    (people,) = main.of("people")
    theirs = MainRow("As published", "people", {name: published[name] for name in main.subsets}, None)
    assert report.human
    block = as_block(report, replace(main, caption="", notes=[], rows=[people, theirs], annotators=[]))
    return (
        f"{markdown.block(block)}\n\n"
        f"Accuracy (%) with 95% intervals, from the answers of {report.human.annotators} people to five "
        f"tests of chart reading, [published by Verma and Fan (2025)]({SOURCE}).\n"
        "seedui's intervals allow for both the people and the charts, so they differ from the authors'."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--readme", type=Path, default=Path(__file__).parents[2] / "README.md")
    options = parser.parse_args()
    try:
        before, _, rest = options.readme.read_text(encoding="utf-8").partition(START)
        _, found, after = rest.partition(END)
        if not found:
            sys.exit(f"{options.readme} has no place for the table. Add the lines {START} and {END}.")
        text = f"{before}{START}\n{table(options.folder)}\n{END}{after}"
        options.readme.write_text(text, encoding="utf-8", newline="\n")
    except (OSError, SeeduiError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
