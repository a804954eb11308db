"""`seedui study`: set up and follow a study."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from seedui.analysis import study_status
from seedui.analysis.annotator_status import background_csv, payment_csv
from seedui.cli import plan
from seedui.cli.flags import plain_console, with_location
from seedui.cli.terminal import legible
from seedui.errors import SeeduiError
from seedui.items.layouts import seed_bench
from seedui.location import Location
from seedui.store import Store, csv_log
from seedui.store.store import NO_ITEMS
from seedui.study.people import oversight
from seedui.study.template import write_study_file
from seedui.wording import AT_LEAST, command_line
from seedui.workspace import Workspace

command = typer.Typer(help="Set up and follow a study.", no_args_is_help=True)


@command.command()
@with_location
def init(
    location: Location,
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("study.toml"),
    language: Annotated[
        str,
        typer.Option(
            help="Of the annotators' pages: en, zh, or a tag such as fr for a catalogue to translate."
        ),
    ] = "en",
) -> None:
    """Write a commented study file to edit."""
    if catalogue := write_study_file(file, language):
        print(f"Wrote {catalogue}, in English. Translate its texts, and those in {file}.")
    named = location.dataset_flags()
    state = location.state if location.state != Location.state else "my-study"
    flags = [*(named or ["--data", seed_bench.NAME]), "--study", file, "--state", state]
    if is_chosen := _has_chosen_questions(location):
        flags = ["--study", file, "--state", location.state]
    print(f"Wrote {file}. Edit it, then run: {command_line(['python', 'app.py', *flags])}")
    if not (named or is_chosen):
        print("For your own questions, name their file after --data.")


def _has_chosen_questions(location: Location) -> bool:
    """On the Data tab. No --data names those, so the study must run in the same state folder."""
    if not location.has_record:
        return False
    with Workspace(Store(location.state, NO_ITEMS, location.database), location) as workspace:
        return bool(workspace.choice)


command.command("plan")(plan.command)


@command.command()
@with_location
def invite(
    location: Location,
    labels: Annotated[list[str] | None, typer.Argument(help="A name for each person to invite.")] = None,
    count: Annotated[int, typer.Option(help="Make this many unnamed links.", min=0, max=10_000)] = 0,
    cohort: Annotated[str, typer.Option(help="The cohort of those invited.")] = "",
    url: Annotated[
        str, typer.Option(help="The address that annotators reach the app at.")
    ] = "http://127.0.0.1:7860",
    revoke: Annotated[str | None, typer.Option(help="Revoke the invitation with this link or name.")] = None,
) -> None:
    """Make personal links, as CSV. With no names and no --count, list those that exist."""
    with Workspace.open(location) as workspace:
        store = workspace.store
        if revoke is not None:
            oversight.revoke(store, revoke)
            print("Revoked. The answers given so far still count.")
            return
        shown = oversight.invite(store, labels or [], count, cohort) or oversight.invitations(store)
    if not shown:
        raise SeeduiError("There are no invitations yet. Give names, or --count N.")
    rows = [("name", "state", "link", "cohort")]
    rows += [
        (csv_log.escape(each.label), each.state, each.link(url), csv_log.escape(each.cohort))
        for each in shown
    ]
    columns = 4 if any(each.cohort for each in shown) else 3
    csv.writer(sys.stdout, lineterminator="\n").writerows(row[:columns] for row in rows)


@command.command()
@with_location
def status(
    location: Location,
    payments: Annotated[
        bool, typer.Option("--payments", help="Print who took part as CSV, for payment.")
    ] = False,
    background: Annotated[
        bool, typer.Option("--background", help="Print each person's background answers as CSV.")
    ] = False,
) -> None:
    """Show a study's progress, its annotators and the baseline so far."""
    from seedui.report.study_page import baseline_sentence, missing_images_sentence, precision_sentence

    if payments and background:
        raise SeeduiError("--payments and --background each print a file. Ask for one at a time.")
    with Workspace.open(location) as workspace:
        if not (study := workspace.study):
            raise SeeduiError(f"{location.state} holds no study. Launch one on the Study tab.")
        if background:
            return _print_csv(background_csv(workspace.store, study))
        figures = workspace.figures()
        now = study_status.status(workspace.store, study, figures.contributions())
    if payments:
        return _print_csv(payment_csv(now.annotators))
    baseline = baseline_sentence(figures.report.human, study.settings.headline_arm)
    precision = precision_sentence(figures.forecast())
    console = plain_console(width=None if sys.stdout.isatty() else 160)
    console.print(
        *filter(None, (f"{now.title}: {now.state}", now.rehearsal, baseline, precision, now.browser_note)),
        sep="\n",
        end="\n\n",
    )
    if missing_images := missing_images_sentence(figures.answers):
        console.print(missing_images, end="\n\n")
    console.print(_progress_table("subset", [*now.subsets, now.overall]), "")
    if now.groups:
        console.print(_progress_table("group", now.groups), "")
    if later := now.follow_up:
        console.print(f"Second round: {later.answers} of {later.wanted} answers. {later.note}.", end="\n\n")
    if now.places:
        console.print(*(each.sentence for each in now.places), sep="\n", end="\n\n")
    groups = now.group_columns
    people = Table(
        "annotator", *groups, "state", "answers", "counted", "median s", "accuracy", "notes", box=None
    )
    for each in now.annotators:
        pace = "" if each.median_seconds is None else f"{each.median_seconds:.1f}"
        counted, score = each.contribution.counted, each.contribution.score
        bound = AT_LEAST if score.is_lower_bound else ""
        accuracy = "" if score.accuracy is None else f"{bound}{score.accuracy:.0%}"
        marks = ("simulated" if each.simulated else "", each.excluded and f"excluded: {each.excluded}")
        notes = [*filter(None, marks), *each.notes]
        people.add_row(
            *(legible(getattr(each, name)) for name in ("name", *groups)),
            each.state,
            str(each.answers),
            str(counted),
            pace,
            accuracy,
            legible("; ".join(notes)),
        )
    console.print(people if now.annotators else "Nobody has joined yet.")


def _print_csv(listed: bytes) -> None:
    """A file gets the exact bytes. A terminal gets text, which is cleared of escape codes."""
    if sys.stdout.isatty():
        print(listed.decode("utf-8-sig"), end="")
    else:
        sys.stdout.buffer.write(listed)


def _progress_table(heading: str, rows: list[study_status.Progress]) -> Table:
    table = Table(heading, "answers", "items complete", box=None)
    for row in rows:
        table.add_row(legible(row.name), f"{row.answers} of {row.wanted}", f"{row.full_items} of {row.items}")
    return table
