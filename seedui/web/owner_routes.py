"""Signing in and out, and the owner's actions and downloads.

These may wait long for the figures, so they leave asyncio's few threads to annotators' images and answers.
"""

import tempfile
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse

from seedui.analysis import study_status
from seedui.analysis.annotator_status import background_csv, payment_csv
from seedui.analysis.contrasts import contrasts_csv
from seedui.analysis.examples import Example, starred_examples
from seedui.analysis.figures import Figures
from seedui.analysis.keys import corrections
from seedui.analysis.log import download_blocks, log_marks
from seedui.analysis.summary import Average
from seedui.errors import NotFound, SeeduiError
from seedui.items import limits
from seedui.items.saving import item_files, write_zip
from seedui.report import downloads
from seedui.review.errata import errata_csv
from seedui.review.examples import filled
from seedui.review.tags import tags_csv
from seedui.store import Ledger
from seedui.study.prolific import payments as prolific_payments
from seedui.study.study import Study
from seedui.web import study_form
from seedui.web.actions import OwnerAction, perform
from seedui.web.calls import Call


class SignIn(BaseModel):
    password: str
    """Or the token in the owner's link."""


async def owner_page(call: Call) -> Response:
    return RedirectResponse("./?owner")


async def sign_in(call: Call) -> dict[str, str]:
    secret = (await call.body(SignIn)).password
    return {"owner_token": await run_in_threadpool(call.site.access.sign_in, secret)}


async def sign_out(call: Call) -> dict[str, bool]:
    await run_in_threadpool(call.site.access.sign_out, call.request.headers)
    return {"signed_out": True}


async def act(call: Call) -> dict[str, Any]:
    """A route and not a Gradio event, so that the page learns whether it was done."""
    return {"result": await run_in_threadpool(perform, call.site, call.viewer, await call.body(OwnerAction))}


async def form_of_study(call: Call) -> dict[str, Any]:
    return await run_in_threadpool(study_form.description, call.site)


async def news(call: Call) -> dict[str, str]:
    """For a page that asks Gradio to draw it again only when this has changed."""
    return {"stamp": await run_in_threadpool(call.site.news)}


def _file(name: str, content: bytes | Iterator[bytes]) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    media_type = "text/csv; charset=utf-8"
    if isinstance(content, bytes):
        return Response(content, headers=headers, media_type=media_type)
    return StreamingResponse(content, headers=headers, media_type=media_type)


async def responses(call: Call) -> Response:
    site, viewer = call.site, call.viewer

    def read() -> Iterator[bytes]:
        only = None
        if "answered" in call.request.query_params:
            with site.store.read() as ledger:
                only = set(ledger.answers(viewer.person.responder_id if viewer.person else ""))
        else:
            site.reveal(viewer, None)
        return download_blocks(site.store, site.workspace.live.ask_now(log_marks), only)

    return _file("responses.csv", await run_in_threadpool(read))


async def errata(call: Call) -> Response:
    site = call.site

    def read() -> bytes:
        snapshot = site.store.snapshot()
        ruled = corrections(snapshot)
        site.reveal(call.viewer, [item for item in site.dataset if item.fingerprint in ruled])
        return errata_csv(snapshot)

    return _file("errata.csv", await run_in_threadpool(read))


async def payments(call: Call) -> Response:
    workspace = call.site.workspace

    def read() -> bytes:
        given = workspace.live.ask_now(Figures.contributions)
        return payment_csv(study_status.status(workspace.store, workspace.running_study(), given).annotators)

    return _file("payments.csv", await run_in_threadpool(read))


async def background(call: Call) -> Response:
    listed = await run_in_threadpool(background_csv, call.site.store, call.site.workspace.running_study())
    return _file("background.csv", listed)


async def approvals(call: Call) -> Response:
    return await run_in_threadpool(_prolific_list, call, prolific_payments.approvals)


async def bonuses(call: Call) -> Response:
    return await run_in_threadpool(_prolific_list, call, prolific_payments.bonuses)


def _prolific_list(call: Call, write: Callable[[Ledger, Study, str], str]) -> Response:
    with call.site.store.read() as ledger:
        return PlainTextResponse(
            write(ledger, call.site.workspace.running_study(), call.request.query_params.get("study", ""))
        )


def _attachment(name: str, content: bytes) -> Response:
    # Never as a page, which would run at the app's own address.
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _average(call: Call) -> Average | None:
    if (average := call.request.query_params.get("average")) not in (None, *Average):
        raise SeeduiError(f"average must be {' or '.join(Average)}.")
    return Average(average) if average else None


def _written(name: str, call: Call) -> bytes:
    by = call.request.query_params.get("by", "")
    return call.site.workspace.live.ask_now(downloads.report_file, name, by, _average(call))


async def _report_file(name: str, call: Call) -> Response:
    return _attachment(name, await run_in_threadpool(_written, name, call))


def starred(call: Call) -> list[Example]:
    """With their images and replies. They show their keys, so this is a look."""
    site = call.site
    if examples := filled(site.workspace.live.ask_now(starred_examples), site.store):
        site.reveal(call.viewer, [site.dataset.by_id[each.question_id] for each in examples])
    return examples


async def _latex(call: Call) -> Response:
    def read() -> bytes:
        archive = _written("report-latex.zip", call)
        return downloads.with_examples(examples, archive) if (examples := starred(call)) else archive

    return _attachment("report-latex.zip", await run_in_threadpool(read))


async def _some_starred(call: Call) -> list[Example]:
    if not (examples := await run_in_threadpool(starred, call)):
        raise NotFound("No item is starred. Star one on the Compare tab, once its key shows.")
    return examples


async def _examples(call: Call) -> Response:
    examples = await _some_starred(call)
    return _attachment("examples.zip", await run_in_threadpool(downloads.with_examples, examples))


async def _leaderboard_with_examples(call: Call) -> Response:
    ask, average = call.site.workspace.live.ask_now, _average(call)
    content = await run_in_threadpool(ask, downloads.leaderboard_with, await _some_starred(call), average)
    return _attachment("leaderboard-with-examples.zip", content)


async def _list(name: str, write: Callable[[Figures], bytes], call: Call) -> Response:
    return _file(name, await run_in_threadpool(call.site.workspace.live.ask_now, write))


async def _release(call: Call) -> Response:
    content = await run_in_threadpool(call.site.workspace.live.ask_store, downloads.release_zip)
    # After the export, so that one that is refused costs the owner nothing.
    await run_in_threadpool(call.site.reveal, call.viewer, None)
    return _attachment("release.zip", content)


async def _questions(call: Call) -> Response:
    """As they now stand: with the edits, and without the items that were dropped."""
    site = call.site

    def blocks() -> Iterator[bytes]:
        snapshot = site.store.snapshot()
        items = [item for item in snapshot.dataset if item.fingerprint not in snapshot.dropped]
        with tempfile.TemporaryFile(prefix="seedui-") as file:
            write_zip(file, item_files(items, snapshot.dataset.notes, snapshot.dataset.average_over))
            site.reveal(call.viewer, None)
            file.seek(0)
            yield from iter(partial(file.read, limits.MB), b"")

    # The first block is made before the reply starts, so that a broken image gives a refusal.
    first = await run_in_threadpool(next, rest := blocks())
    headers = {"content-disposition": 'attachment; filename="questions.zip"'}
    return StreamingResponse(chain([first], rest), media_type="application/zip", headers=headers)


HANDLERS: dict[str, Callable[[Call], Awaitable[Response]]] = {
    **{name: partial(_report_file, name) for name in downloads.FILES},
    "report-latex.zip": _latex,
    "examples.zip": _examples,
    "leaderboard-with-examples.zip": _leaderboard_with_examples,
    "tags.csv": partial(_list, "tags.csv", tags_csv),
    "easy-and-hard.csv": partial(_list, "easy-and-hard.csv", contrasts_csv),
    "release.zip": _release,
    "questions.zip": _questions,
}
