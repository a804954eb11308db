"""`seedui serve`, which `python app.py` runs."""

import errno
import gc
import os
import socket
import sys
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import typer

from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.study.settings import Feedback, StudySettings, parse_study, read_study

if TYPE_CHECKING:
    from seedui.web.site import Site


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
    no_browser: Annotated[bool, _flag("no-browser", "Don't open the owner's link in a browser.")] = False,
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
        str | None,
        _flag(
            "backup",
            "A folder or fsspec URL to back up to and restore from. It is remembered; none stops it.",
        ),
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
    from seedui.web.site import Options, open_site

    on_space = bool(os.environ.get("SPACE_ID"))
    host = host or ("0.0.0.0" if on_space else "127.0.0.1")
    settings = _study_settings(study)
    endpoints = Endpoints.configured(model=model, api_url=api_url, api_key=api_key, models_file=models)
    options = Options(
        password=os.environ.get("SEEDUI_PASSWORD", ""),
        feedback=feedback,
        root_path=f"/{urlsplit(root_path).path.strip('/')}".rstrip("/"),
        on_space=on_space,
        visitor_calls=visitor_calls,
        daily_calls=daily_calls,
    )
    with _bind(host, port) as listener, open_site(location, options, endpoints, settings, backup) as site:
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        from seedui.ui import server

        port = listener.getsockname()[1]
        site.share = None if on_space else partial(server.share, port)
        site.public_url = server.share(port) if share else ""
        base = site.public_url or _address(host, port) + options.root_path
        lines = _links(site, base)
        site.access.on_new_link = lambda: print(
            f"A sign-out ended the last link.\n{_owner_line(site, base)}", flush=True
        )
        opens = site.access.has_link and _has_display() and not no_browser
        owner_link = _owner_link(site, base)

        def ready() -> None:
            gc.freeze()
            gc.enable()
            print("\n".join(lines), flush=True)
            if opens:
                # Some browsers return only when they are closed.
                threading.Thread(target=webbrowser.open, args=[owner_link], daemon=True).start()

        server.run(site, listener, ready)


def _address(host: str, port: int) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _links(site: "Site", base: str) -> list[str]:
    dataset, study = site.dataset, site.study
    lines = [f"{len(dataset):,} items of {dataset.credit.title}. Answers go to {site.store.mirror.path}"]
    if not study:
        if site.access.has_link:
            return [*lines, _owner_line(site, base), f"Link for others:  {base}/"]
        return [*lines, f"Open {base}/"]
    if study.settings.admits(""):
        lines.append(f"Annotators' link: {base}/")
    lines += [f"Link for {cohort}: {link}" for cohort, link in site.tickets.cohort_links(base).items()]
    return [*lines, _owner_line(site, base)]


def _owner_link(site: "Site", base: str) -> str:
    """The token follows a `#`, which a browser sends to no server, so it is in no proxy's log."""
    page = f"{base}/owner" if site.study else f"{base}/"
    return f"{page}#owner={site.access.link_token()}" if site.access.has_link else page


def _owner_line(site: "Site", base: str) -> str:
    link = _owner_link(site, base)
    if site.access.has_link:
        return f"Owner's link:     {link}  (open it, and keep it to yourself)"
    return f"Owner's page:     {link}"


def _has_display() -> bool:
    """With none, `webbrowser` would start a text browser in the app's terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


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
