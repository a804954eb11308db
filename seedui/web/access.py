"""Who is asking, and the rules that every route and Gradio event must name one of."""

import hashlib
import hmac
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum

from seedui.errors import NotAllowed, NotSignedIn
from seedui.locales import Message
from seedui.store import Details, Responder, derived_id
from seedui.store.events import SignOutEvent
from seedui.study.assignment import not_for
from seedui.study.people import joining
from seedui.study.people.reveals import BrowserOrigin
from seedui.study.settings import Feedback
from seedui.web.seals import Seals
from seedui.workspace import Workspace

_OWNER_DAYS = 14
_MARK_LENGTH = 12


class Access(Enum):
    ANYONE = "anyone"
    PERSON = "a person with a token"
    BROWSE = "the owner, or outside a study anyone whom the feedback setting lets see keys"
    OWNER = "the owner"


@dataclass(frozen=True)
class Viewer:
    person: Responder | None = None
    owner: bool = False
    browser: str = ""
    """A random name that a browser gives itself. It proves nothing: it ties a reveal to later answers."""
    mark: str = ""
    """The end of their token. A page knows by it whether what it shows was drawn for its present user."""

    @property
    def origin(self) -> BrowserOrigin:
        return BrowserOrigin(self.browser, self.owner)


def _token(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    # Gradio's events carry it in a header of our own, as the Hub reads `Authorization` on those.
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-seedui-token", "")


class AccessControl:
    """The owner signs in with a secret: the password or, where none is set, the token in the owner's link.

    A request's address proves nothing, since behind a proxy every visitor comes from this machine.
    """

    def __init__(
        self, workspace: Workspace, seals: Seals, feedback: Feedback, *, password: str, on_space: bool
    ) -> None:
        """`feedback` is for no study."""
        self.has_password = bool(password)
        # Others can read a Space's log, so no link is printed there.
        self.has_link = not (password or on_space)
        self.on_new_link: Callable[[], None] = lambda: None
        self._workspace, self._store, self._seals = workspace, workspace.store, seals
        self._feedback = feedback
        self._ended: set[str] = set()
        self._password = hashlib.sha256(password.encode(errors="replace")).hexdigest()

    @property
    def is_locked(self) -> bool:
        """Whether nobody can sign in."""
        return not (self.has_password or self.has_link)

    def link_token(self) -> str:
        """The same until the owner signs out anywhere, since that browser's history still has the link."""
        return self._seals.seal("owner link", self._sign_outs())

    def _sign_outs(self) -> int:
        with self._store.read() as ledger:
            return len(ledger.events_of(SignOutEvent))

    def require(self, viewer: Viewer, access: Access) -> None:
        study = self._workspace.study
        if access is Access.PERSON:
            if not viewer.person:
                raise NotSignedIn(Message("refusal.unknown_token"), code="unknown")
            if study and viewer.person.study != study.name and not viewer.owner:
                raise NotSignedIn(Message("refusal.study_running"), code="study_begun")
        elif access is Access.BROWSE and not self.may_browse(viewer):
            if study or self._feedback == "none":
                raise NotAllowed("Keys and results are for the owner alone here.")
            raise NotAllowed("Keys and results open once you have answered every item.")
        elif access is Access.OWNER and not viewer.owner:
            raise NotAllowed("Only the owner can do this. Sign in first.")

    def may_browse(self, viewer: Viewer) -> bool:
        if viewer.owner or self._workspace.study:
            return viewer.owner
        if self._feedback == "end" and viewer.person:
            with self._store.read() as ledger:
                joining.check_may_work(ledger, viewer.person)
                dataset = self._workspace.dataset
                return dataset.by_fingerprint.keys() <= not_for(ledger, dataset, viewer.person.responder_id)
        return self._feedback == "instant"

    def token(self, person: Responder) -> str:
        return self._seals.seal(
            "person", [person.responder_id, person.name, person.study, person.details.to_json()]
        )

    def sign_in(self, secret: str) -> str:
        if self.is_locked:
            raise NotAllowed("The owner's pages are locked. Set the secret SEEDUI_PASSWORD and restart.")
        if self.has_link:
            if self._seals.open("owner link", secret) != self._sign_outs():
                raise NotSignedIn(
                    "This owner's link is from before a sign-out, from another state folder, or cut short. "
                    "Open the last one in the app's terminal, or restart the app to print it."
                )
        elif not hmac.compare_digest(
            hashlib.sha256(secret.encode(errors="replace")).hexdigest(), self._password
        ):
            raise NotSignedIn("That is not the password. It is the app's SEEDUI_PASSWORD.")
        return self._seals.seal(f"owner {self._password}", time.time() + _OWNER_DAYS * 86400)

    def person(self, headers: Mapping[str, str]) -> Responder | None:
        if not (token := _token(headers)) or not (sealed := self._seals.open("person", token)):
            return None
        who, name, study, details = sealed
        return Responder(who, "human", name, study, Details.from_json(details))

    def viewer(self, headers: Mapping[str, str]) -> Viewer:
        return Viewer(
            person=self.person(headers),
            owner=bool(self._session(headers)),
            browser=headers.get("x-seedui-browser", "")[:32],
            mark=_token(headers)[-_MARK_LENGTH:],
        )

    def sign_out(self, headers: Mapping[str, str]) -> None:
        """In the record, so that it holds after a restart and on every server. Other sign-ins go on."""
        if session := self._session(headers):
            with self._store.write() as change:
                change.add_event(SignOutEvent(session, event_id=session))
            self._ended.add(session)
            if self.has_link:
                self.on_new_link()

    def _session(self, headers: Mapping[str, str]) -> str:
        """The name of this request's sign-in, while that is valid."""
        token = headers.get("x-seedui-owner")
        ends = token and self._seals.open(f"owner {self._password}", token)
        if not ends or ends <= time.time():
            return ""
        session = derived_id("o", repr(ends))
        return "" if session in self._ended or self._store.knows(session) else session
