"""Signing in and out, and the owner's actions and downloads."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Literal

from pydantic import BaseModel
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse

from seedui.analysis import study_status
from seedui.analysis.annotator_status import background_csv, payment_csv
from seedui.analysis.keys import corrections, errata_csv
from seedui.analysis.log import download_blocks
from seedui.errors import NotFound
from seedui.report import downloads
from seedui.store import Ledger, edits
from seedui.study.people import oversight
from seedui.study.prolific import payments as prolific_payments
from seedui.study.prolific import submissions
from seedui.study.study import Study
from seedui.web.calls import Call
from seedui.web.site import Site

_MARKS = {
    "returned": submissions.RETURNED,
    "timed_out": submissions.TIMED_OUT,
    "unmark": submissions.UNCHECKED,
}


class OwnerAction(BaseModel):
    action: Literal[
        "open",
        "paused",
        "closed",
        "exclude",
        "restore",
        "invite",
        "revoke",
        "rename",
        "remove",
        "returned",
        "timed_out",
        "unmark",
    ]
    who: str = ""
    """A responder's id, an invitation's code, or the cohort to invite into."""
    text: str = ""


def perform(site: Site, asked: OwnerAction) -> None:
    store = site.store
    match asked.action:
        case "open" | "paused" | "closed":
            oversight.set_state(store, running_study(site), asked.action)
        case "exclude" | "restore":
            oversight.set_excluded(store, asked.who, asked.text, excluded=asked.action == "exclude")
        case "returned" | "timed_out" | "unmark":
            submissions.mark(store, asked.who, _MARKS[asked.action])
        case "invite":
            names = [name for name in asked.text.splitlines() if name.strip()]
            oversight.invite(store, names, cohort=asked.who)
        case "revoke":
            oversight.revoke(store, asked.who)
        case "rename":
            edits.rename(store, asked.who, asked.text)
        case "remove":
            for each in edits.remove(store, asked.who):
                site.runs.stop(each.responder_id)
                site.endpoints.remove(each.responder_id)
    site.live_report.expire()


def running_study(site: Site) -> Study:
    if not site.study:
        raise NotFound("No study is running here.")
    return site.study


class SignIn(BaseModel):
    password: str


async def owner_page(call: Call) -> Response:
    return RedirectResponse("./?owner")


async def sign_in(call: Call) -> dict[str, str]:
    return {"owner_token": call.site.authenticator.sign_in((await call.body(SignIn)).password)}


async def sign_out(call: Call) -> dict[str, bool]:
    await asyncio.to_thread(call.site.authenticator.sign_out, call.request.headers)
    return {"signed_out": True}


async def act(call: Call) -> dict[str, bool]:
    """A route and not a Gradio event, so that the page learns whether it was done."""
    await asyncio.to_thread(perform, call.site, await call.body(OwnerAction))
    return {"done": True}


def _file(name: str, content: bytes | Iterator[bytes]) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    media_type = "text/csv; charset=utf-8"
    if isinstance(content, bytes):
        return Response(content, headers=headers, media_type=media_type)
    return StreamingResponse(content, headers=headers, media_type=media_type)


async def responses(call: Call) -> Response:
    site, viewer = call.site, call.viewer

    def read() -> Iterator[bytes]:
        if "answered" not in call.request.query_params:
            site.reveal(viewer, None)
            return download_blocks(site.store)
        with site.store.read() as ledger:
            answered = set(ledger.answers(viewer.person.responder_id if viewer.person else ""))
        return download_blocks(site.store, answered)

    return _file("responses.csv", await asyncio.to_thread(read))


async def errata(call: Call) -> Response:
    site = call.site

    def read() -> bytes:
        snapshot = site.store.snapshot()
        ruled = corrections(snapshot)
        site.reveal(call.viewer, [item for item in site.dataset if item.fingerprint in ruled])
        return errata_csv(snapshot)

    return _file("errata.csv", await asyncio.to_thread(read))


async def payments(call: Call) -> Response:
    status = await asyncio.to_thread(study_status.status, call.site.store, running_study(call.site))
    return _file("payments.csv", payment_csv(status.annotators))


async def background(call: Call) -> Response:
    listed = await asyncio.to_thread(background_csv, call.site.store, running_study(call.site))
    return _file("background.csv", listed)


async def approvals(call: Call) -> Response:
    return await asyncio.to_thread(_prolific_list, call, prolific_payments.approvals)


async def bonuses(call: Call) -> Response:
    return await asyncio.to_thread(_prolific_list, call, prolific_payments.bonuses)


def _prolific_list(call: Call, write: Callable[[Ledger, Study, str], str]) -> Response:
    with call.site.store.read() as ledger:
        return PlainTextResponse(
            write(ledger, running_study(call.site), call.request.query_params.get("study", ""))
        )


def _attachment(name: str, content: bytes) -> Response:
    # Never as a page, which would run at the app's own address.
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


async def _report_file(name: str, call: Call) -> Response:
    work = partial(downloads.report_file, name)
    return _attachment(name, await asyncio.to_thread(call.site.live_report.on_snapshot, work))


async def _release(call: Call) -> Response:
    content = await asyncio.to_thread(downloads.release_zip, call.site.store)
    # After the export, so that one that is refused costs the owner nothing.
    await asyncio.to_thread(call.site.reveal, call.viewer, None)
    return _attachment("release.zip", content)


HANDLERS: dict[str, Callable[[Call], Awaitable[Response]]] = {
    **{name: partial(_report_file, name) for name in downloads.FILES},
    "release.zip": _release,
}
