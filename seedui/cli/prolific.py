"""`seedui prolific`: make a study's draft on Prolific, compare the two records, and list whom to pay."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.store import Ledger, Store
from seedui.study.assignment.sampling import draw_sample
from seedui.study.prolific import payments
from seedui.study.prolific.client import Account, ProlificClient, is_id
from seedui.study.prolific.draft import draft, places
from seedui.study.prolific.sync import sync
from seedui.study.settings import read_study
from seedui.study.study import Study
from seedui.wording import count
from seedui.workspace import Workspace, named_dataset

command = typer.Typer(
    help="Recruit on Prolific. Nothing here publishes, pays or rejects.", no_args_is_help=True
)

StudyId = Annotated[str, typer.Argument(help="The study's id on Prolific, if people came from several.")]


def _client() -> closing[ProlificClient]:
    if not (account := Account.from_environment(os.environ)):
        raise SeeduiError("PROLIFIC_TOKEN is not set. Make an API token in Prolific's settings, and set it.")
    return closing(ProlificClient(account))


@contextmanager
def _opened(location: Location) -> Iterator[tuple[Store, Study]]:
    with Workspace.open(location) as workspace:
        study = workspace.study
        if not study or study.settings.access != "prolific":
            raise SeeduiError(f"{location.state} holds no Prolific study. Name its folder with --state.")
        yield workspace.store, study


@command.command()
@with_location
def create(
    location: Location,
    url: Annotated[str, typer.Option(help="The annotators' link, or with --cohort that cohort's link.")],
    study: Annotated[Path, typer.Option(envvar="SEEDUI_STUDY", help="The study file.")] = Path("study.toml"),
    cohort: Annotated[str, typer.Option(help="The cohort that this draft recruits.")] = "",
) -> None:
    """Make a draft on Prolific from the study file. You check and publish it there."""
    settings = read_study(study)
    with _client() as client:
        size, sample = settings.items or 0, []
        needs_items = not size or any(each.subsets for each in settings.cohorts)
        if dataset := named_dataset(location, or_benchmark=needs_items):
            sample = [dataset.by_fingerprint[each] for each in draw_sample(dataset, size, settings.seed)]
            size = len(sample)
        body = draft(settings, size, url, cohort, sample)
        made = client.create_draft(body)
    reward, minutes = body["reward"] / 100, body["estimated_completion_time"]
    print(
        f"Made the draft {made.id}: {count(body['total_available_places'], 'place')} at {reward:.2f} for "
        f"{count(minutes, 'minute')}, which is {reward * 60 / minutes:.2f} an hour.\n"
        "It is not published. Open it on Prolific, choose who may take part, and publish it there."
    )


@command.command("sync")
@with_location
def sync_command(
    location: Location,
    study_ids: Annotated[
        list[str] | None, typer.Argument(help="Ids of studies on Prolific from which nobody has arrived.")
    ] = None,
) -> None:
    """Note returns and time-outs, and list what differs between Prolific and the record."""
    if wrong := [each for each in study_ids or () if not is_id(each)]:
        raise SeeduiError(f"“{wrong[0]}” is not a study's id. Copy it from the study's address on Prolific.")
    with _client() as client, _opened(location) as (store, study):
        outcome = sync(store, study, client, study_ids or ())
        for each in outcome.changes:
            print(f"Noted    {each.participant} (submission {each.submission_id}): {each.text}")
        if outcome.problem:
            raise SeeduiError(outcome.problem)
        for each in outcome.differences:
            print(f"Differs  {each.participant} (submission {each.submission_id or 'unknown'}): {each.text}")
        if not outcome.differences:
            print("Nothing differs." if outcome.study_ids else "Nobody has arrived. Give the study's id.")
        for listing in map(client.listing, outcome.study_ids):
            print(
                f"On Prolific, {listing.id} is {listing.status.lower()}, with "
                f"{count(listing.total_available_places or 0, 'place')} at {(listing.reward or 0) / 100:.2f}."
            )
        with store.read() as ledger:
            needed = places(ledger, study)
    print(*(each.sentence for each in needed), sep="\n")


def _print_list(location: Location, write: Callable[[Ledger, Study, str], str], study_id: str) -> None:
    with _opened(location) as (store, study), store.read() as ledger:
        text = write(ledger, study, study_id)
    print(text, end="")


@command.command()
@with_location
def approvals(location: Location, study_id: StudyId = "") -> None:
    """Print the submissions to approve, for Prolific's bulk approval."""
    _print_list(location, payments.approvals, study_id)


@command.command()
@with_location
def bonuses(location: Location, study_id: StudyId = "") -> None:
    """Print the pay for returned and timed-out work, for Prolific's bulk bonus payment."""
    _print_list(location, payments.bonuses, study_id)
