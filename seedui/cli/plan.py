"""`seedui study plan`: how many annotators a study needs."""

import json
import logging
from dataclasses import asdict
from typing import Annotated, Literal

import typer
from rich import box
from rich.table import Table

from seedui.cli.flags import plain_console, with_location
from seedui.items.sources.download import Unavailable
from seedui.location import Location
from seedui.study.planning import Plan, plan_study
from seedui.study.planning.designs import Goal
from seedui.workspace import Workspace

log = logging.getLogger(__name__)


@with_location
def command(
    location: Location,
    precision: Annotated[
        float | None,
        typer.Option(help="The 95% interval's half-width, in percentage points. 5 where no aim is given."),
    ] = None,
    gap: Annotated[
        float | None, typer.Option(help="People's lead over a model to detect, in percentage points.")
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(help="The most to spend. With no precision or gap, it buys the best precision."),
    ] = None,
    models: Annotated[int, typer.Option(help="How many models will be tested against people.")] = Goal.models,
    items_each: Annotated[
        int | None,
        typer.Option(help="Items for each annotator. The best is searched for where it is not given."),
    ] = None,
    answers_per_item: Annotated[
        int | None, typer.Option(help="People on each item. The best is searched for where it is not given.")
    ] = None,
    wage: Annotated[float, typer.Option(help="Pay for an hour, in any currency.")] = Goal.wage,
    fee: Annotated[
        float, typer.Option(help="The platform's fee, as a share of the pay: 0.33 for 33%.")
    ] = Goal.fee,
    dropout: Annotated[
        float, typer.Option(help="The share of people who start and don't finish.")
    ] = Goal.dropout,
    follow_up_answers: Annotated[
        int, typer.Option(help="More answers to pay for, on the items whose key is in doubt.")
    ] = Goal.follow_up_answers,
    seconds: Annotated[
        float | None, typer.Option(help="Time for an item. The pilot's, or 30, where it is not given.")
    ] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="The form of the result.")] = "text",
) -> None:
    """How many annotators and items a precision takes or a budget buys, with the hours and the cost."""
    goal = Goal(
        precision,
        gap,
        models,
        items_each,
        answers_per_item,
        wage,
        seconds,
        budget,
        fee,
        dropout,
        follow_up_answers,
    )
    plan = _plan(location, goal)
    if format == "json":
        print(json.dumps(asdict(plan), indent=2, ensure_ascii=False))
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in plan.table[0]:
        table.add_column(name.replace(" ", "\n", 1), justify="right", no_wrap=True)
    for row in plan.table:
        table.add_row(*row.values())
    console = plain_console()
    console.print("\n\n".join(filter(None, (plan.advice, plan.trade_off))), table, sep="")
    for heading, lines in plan.settings.items():
        console.print(f"{heading}:\n\n{lines}\n")
    for assumption in plan.assumptions:
        console.print(f"- {assumption}")


def _plan(location: Location, goal: Goal) -> Plan:
    """With no record yet, nothing is made and nothing is downloaded but a dataset that was asked for."""
    if not location.has_record:
        return plan_study(goal, location.dataset(fall_back=False) if location.data else None)
    try:
        workspace = Workspace.open(location)
    except Unavailable as error:
        if location.data or location.is_resumed:
            raise
        log.warning("%s\nThis plan is for the benchmark, and uses no stored answers.", error.reason)
        return plan_study(goal)
    with workspace:
        return workspace.figures().plan(goal)
