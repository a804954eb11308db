"""`seedui serve`, which `python app.py` runs."""

import errno
import gc
import logging
import os
import secrets
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from seedui.cli.flags import Location, keep_items_of_study, with_location
from seedui.errors import SeeduiError
from seedui.items.sources.download import DownloadPolicy
from seedui.study.settings import Feedback, StudySettings, parse_study, read_study

log = logging.getLogger(__name__)


# Hosts that run Gradio apps set these.
_GRADIO_VARIABLES = {
    "host": ["GRADIO_SERVER_NAME"],
    "port": ["GRADIO_SERVER_PORT"],
    "root-path": ["GRADIO_ROOT_PATH"],
}


def _flag(name: str, text: str, **more: Any) -> Any:
    variables = ["SEEDUI_" + name.upper().replace("-", "_"), *_GRADIO_VARIABLES.get(name, ())]
    return typer.Option(f"--{name}", envvar=variables, help=text, **more)


@with_location
def command(
    location: Location,
    host: Annotated[
        str | None, _flag("host", "The address to listen on: 127.0.0.1, or 0.0.0.0 on a Space.")
    ] = None,
    port: Annotated[int, _flag("port", "0 takes any free port.", min=0, max=65535)] = 7860,
    share: Annotated[bool, _flag("share", "Get a temporary public link through Gradio's servers.")] = False,
    study: Annotated[Path | None, _flag("study", "Run the study that this study.toml sets.")] = None,
    feedback: Annotated[
        Feedback, _flag("feedback", "When people learn the key, outside a study.")
    ] = "instant",
    models: Annotated[Path | None, _flag("models", "A TOML file of model endpoints.")] = None,
    model: Annotated[str | None, _flag("model", "A model's name at its endpoint.")] = None,
    api_url: Annotated[str | None, _flag("api-url", "That endpoint's base URL.")] = None,
    # No variable: a key left in the environment would go to whichever --api-url is typed next.
    api_key: Annotated[str | None, typer.Option(help="That endpoint's key.")] = None,
    backup: Annotated[
        str | None, _flag("backup", "A folder or fsspec URL to back up to and restore from.")
    ] = None,
    root_path: Annotated[str, _flag("root-path", "The sub-path that a proxy serves the app under.")] = "",
    visitor_calls: Annotated[
        int, _flag("visitor-calls", "Live model calls for each visitor a day.", min=0)
    ] = 0,
    daily_calls: Annotated[
        int, _flag("daily-calls", "Live model calls for all visitors a day.", min=0)
    ] = 100,
) -> None:
    """Start the app."""
    # What starting makes is there to stay. Searching it for garbage would slow the start, then each answer.
    gc.disable()
    from seedui.models.configured import Endpoints
    from seedui.results import add_recorded_replies
    from seedui.store.backup import Backup, ItemsBackup
    from seedui.store.backup.storage import default_backup
    from seedui.study.prolific.client import Account
    from seedui.study.start import start_study, stored_study
    from seedui.web.access import is_loopback
    from seedui.web.site import Options, Site

    on_space = bool(os.environ.get("SPACE_ID"))
    host = host or ("0.0.0.0" if on_space else "127.0.0.1")
    settings = _study_settings(study)
    endpoints = Endpoints.configured(model=model, api_url=api_url, api_key=api_key, models_file=models)
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, port))
        lasting = backup or default_backup()
        policy = DownloadPolicy(
            # A folder that is taken up again may hold a study.
            keep_trying=bool(settings) or on_space or location.is_resumed,
            storage=ItemsBackup(lasting) if on_space and lasting else None,
        )
        store = stack.enter_context(location.open(fall_back=not settings, policy=policy))
        safe = None
        if backup := backup or (None if location.database else default_backup()):
            safe = stack.enter_context(closing(Backup(store, backup)))
            safe.restore()
            keep_items_of_study(store)
        add_recorded_replies(store)
        running = start_study(store, settings) if settings else stored_study(store)
        if running and not settings:
            log.warning(
                "%s holds a study, which goes on. To look around, use another --state.", location.state
            )

        password = os.environ.get("SEEDUI_PASSWORD", "")
        trust_local = is_loopback(host) and not (password or running or share or on_space)
        made_up = "" if password or on_space else secrets.token_urlsafe(9)
        root_path = f"/{urlsplit(root_path).path.strip('/')}".rstrip("/")
        on_prolific = running and running.settings.access == "prolific"
        account = Account.from_environment(os.environ) if on_prolific else None
        options = Options(
            password or made_up,
            trust_local,
            feedback,
            root_path,
            on_space,
            visitor_calls,
            daily_calls,
            account,
        )
        site = Site(store, options, endpoints, running, safe)
        stack.enter_context(closing(site.runs))
        stack.enter_context(closing(site.live_report))
        store.mirror.start()
        if safe:
            # The secret that seals tokens must outlive this disk before any token goes out.
            safe.flush()
            safe.start()
        if site.prolific:
            stack.enter_context(closing(site.prolific)).start()
        if site.storage_warning:
            log.warning("%s", site.storage_warning)

        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        from seedui.ui import server

        port = listener.getsockname()[1]
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        base = (
            server.share(port)
            if share
            else f"http://{f'[{name}]' if ':' in name else name}:{port}{root_path}"
        )
        lines = [
            f"{len(store.dataset):,} items of {store.dataset.credit.title}. Answers go to {store.mirror.path}"
        ]
        if running:
            lines += [f"Annotators' link: {base}/"] * running.settings.admits("")
            lines += [f"Link for {cohort}: {link}" for cohort, link in site.cohort_links.under(base).items()]
        lines.append(f"Owner's page:     {base}/owner" if running else f"Open {base}/")
        if made_up:
            where = ", from other machines" if trust_local else ""
            lines.append(f"Owner's password{where}: {made_up}  (set SEEDUI_PASSWORD to choose your own)")

        def ready() -> None:
            gc.freeze()
            gc.enable()
            print("\n".join(lines), flush=True)

        server.run(site, listener, ready)


def _study_settings(path: Path | None) -> StudySettings | None:
    if path:
        return read_study(path)
    text = os.environ.get("SEEDUI_STUDY_TOML")
    return parse_study(text, "SEEDUI_STUDY_TOML") if text else None


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before any slow work. It refuses connections until the app is ready."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise SeeduiError(
                f"Port {port} is in use. Stop what runs there, or add --port {port + 1}."
            ) from error
        raise SeeduiError(
            f"Can't listen on {host}:{port}: {error.strerror}. Check --host and --port."
        ) from error
    return listener
