"""`seedui deploy`: put the app on a Hugging Face Space."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import with_read_flags
from seedui.location import ReadFlags
from seedui.study.settings import Feedback


@with_read_flags
def command(
    flags: ReadFlags,
    space: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The Space to create or update.")],
    study: Annotated[
        Path | None, typer.Option(envvar="SEEDUI_STUDY", help="Run this study. It is sent as a secret.")
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            envvar="SEEDUI_DATA",
            help="seed-bench-2-plus, sample, or a Hub id, file or folder, of which a private copy is made.",
        ),
    ] = None,
    models: Annotated[
        Path | None, typer.Option(envvar="SEEDUI_MODELS", help="A TOML file of models. Keys become secrets.")
    ] = None,
    feedback: Annotated[Feedback | None, typer.Option(help="When a demo shows the key.")] = None,
    visitor_calls: Annotated[
        int | None, typer.Option(min=0, help="Live model calls a visitor a day.")
    ] = None,
    daily_calls: Annotated[
        int | None, typer.Option(min=0, help="The same for all visitors together.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show each step, and change nothing.")] = False,
) -> None:
    """Create or update a Space with lasting storage. Answers, and settings that you leave out, are kept."""
    from seedui.deploy import Deployment
    from seedui.deploy.contents import DeployPlan

    plan = DeployPlan.of(space)
    if study:
        plan.add_study(study)
    if models:
        plan.add_models(models)
    if password := os.environ.get("SEEDUI_PASSWORD"):
        plan.secrets["SEEDUI_PASSWORD"] = password
    settings = {"FEEDBACK": feedback, "VISITOR_CALLS": visitor_calls, "DAILY_CALLS": daily_calls}
    plan.variables = {f"SEEDUI_{name}": str(value) for name, value in settings.items() if value is not None}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if data:
            plan.add_dataset(data, flags.options(), Path(scratch))
        else:
            print(
                "With no --data, the Space keeps its dataset: at first, seed-bench-2-plus.", file=sys.stderr
            )
        deployment = Deployment(plan)
        if dry_run:
            for number, step in enumerate(deployment.steps(), 1):
                print(f"{number}. {step.text}")
            print("This was a dry run: nothing was changed.")
            return
        try:
            deployment.run()
        finally:
            # The Hub never shows a secret again, so it is told even where a later step fails.
            if deployment.new_password:
                print(f"Owner's password: {deployment.new_password}  (shown only this once)")
    print(f"Annotators' link: {deployment.address}/")
    print(f"Owner's page:     {deployment.address}/owner")
    if deployment.failure:
        page = f"{deployment.api.endpoint}/spaces/{plan.space}"
        print(f"{deployment.failure}\nIts log is at {page}. No answer was touched.", file=sys.stderr)
        raise typer.Exit(1)
