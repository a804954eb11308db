"""Putting the app on a Hugging Face Space. Storage and secrets go first, so it never starts without them."""

import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, Volume, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RepositoryNotFoundError

from seedui.deploy import contents
from seedui.deploy.contents import DeployPlan
from seedui.errors import SeeduiError
from seedui.store.backup.storage import MOUNT_PATH

if TYPE_CHECKING:
    from huggingface_hub import CommitOperation, SpaceRuntime

log = logging.getLogger(__name__)

_SHARE = "Or run it on this machine with a public link: `seedui serve --share`."
_SIGN_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that has write access."
_BUSY = ("BUILDING", "RUNNING_BUILDING", "APP_STARTING", "RUNNING_APP_STARTING")
_SECONDS_TO_BEGIN = 10
_SECONDS_TO_BUILD = 20 * 60


class DeployStep(NamedTuple):
    text: str
    run: Callable[[], None]


class Deployment:
    def __init__(self, plan: DeployPlan) -> None:
        self.plan = plan
        self.api = HfApi()
        self.address = "https://" + re.sub(r"[^a-z0-9]", "-", plan.space.lower()) + ".hf.space"
        self.new_password = ""
        self.failure = ""
        """Why the Space is not running, once all has been sent."""
        self._old_files: list[str] = []
        self._private_revision = ""

    def steps(self) -> list[DeployStep]:
        plan = self.plan
        private_text = f"Upload {', '.join(plan.private)} to the private dataset {plan.private_repository}"
        names = dict.fromkeys([*plan.secrets, "SEEDUI_PASSWORD"])
        variables = ", ".join(f"{name}={value}" for name, value in plan.variables.items())
        return [
            DeployStep(
                f"Check the Hugging Face token, and that {plan.space} is free or is seedui's", self._check
            ),
            DeployStep(f"Create the public Space {plan.space}, unless it is there", self._create),
            *([DeployStep(private_text, self._upload_private)] if plan.private else []),
            DeployStep(
                f"Mount the private bucket {plan.bucket} at {MOUNT_PATH}, creating it if need be", self._mount
            ),
            DeployStep(f"Set the secrets {', '.join(names)}", self._set_secrets),
            *([DeployStep(f"Set the variables {variables}", self._set_variables)] if variables else []),
            DeployStep(
                f"Upload the program and its sample ({len(plan.public)} files) to the Space", self._upload
            ),
            DeployStep("Wait for the Space to build and start", self._wait),
        ]

    def run(self) -> None:
        for number, step in enumerate(self.steps(), 1):
            log.info("%s. %s", number, step.text)
            with _explained(number):
                step.run()

    def _check(self) -> None:
        space = self.plan.space
        if not get_token():
            raise SeeduiError(f"There is no Hugging Face token. {_SIGN_IN} {_SHARE}")
        user = self.api.whoami()
        if user.get("auth", {}).get("accessToken", {}).get("role") == "read":
            raise SeeduiError(f"The Hugging Face token can only read. {_SIGN_IN} {_SHARE}")
        try:
            info = self.api.space_info(space)
        except RepositoryNotFoundError:
            return
        owners = [user["name"], *(org["name"] for org in user.get("orgs", ()))]
        self._old_files = [file.rfilename for file in info.siblings or ()]
        is_blank = set(self._old_files) <= {"README.md", ".gitattributes"}
        if space.partition("/")[0].lower() not in map(str.lower, owners):
            raise SeeduiError(
                f"The name {space} is taken. Name a Space under {' or '.join(owners)}. {_SHARE}"
            )
        if not is_blank and f"{contents.PACKAGE}__init__.py" not in self._old_files:
            raise SeeduiError(
                f"The name {space} is taken by another app, which is left as it is. Choose another. {_SHARE}"
            )

    def _create(self) -> None:
        self.api.create_repo(
            self.plan.space, repo_type="space", space_sdk="gradio", private=False, exist_ok=True
        )
        info = self.api.space_info(self.plan.space)
        self.address = info.host or self.address
        if info.private:
            log.warning("This Space is private, so annotators can't open it until you change its settings.")

    def _upload_private(self) -> None:
        name, files = self.plan.private_repository, self.plan.private
        self.api.create_repo(name, repo_type="dataset", private=True, exist_ok=True)
        info = self.api.dataset_info(name)
        _require_private(f"The dataset {name}", info.private)
        folders = tuple(
            each for each in (contents.DATASET, contents.MODELS) if any(p.startswith(each) for p in files)
        )
        old = [file.rfilename for file in info.siblings or () if file.rfilename.startswith(folders)]
        self._private_revision = self._commit(name, "dataset", files, old)

    def _mount(self) -> None:
        """The Hub replaces the whole list of volumes, so the ones that are there are sent again."""
        before = self.api.get_space_runtime(self.plan.space).volumes or []
        volumes = {volume.mount_path: volume for volume in before}
        if not (data := volumes.get(MOUNT_PATH)):
            self.api.create_bucket(self.plan.bucket, private=True, exist_ok=True)
            data = volumes[MOUNT_PATH] = Volume(type="bucket", source=self.plan.bucket, mount_path=MOUNT_PATH)
        elif data.type != "bucket" or data.read_only:
            raise SeeduiError(
                f"{data.source} at {MOUNT_PATH} can't be written. Mount it elsewhere in the Space's settings."
            )
        elif data.source != self.plan.bucket:
            log.info("   Keeping the bucket %s, which is mounted there already.", data.source)
        _require_private(f"The bucket {data.source}", self.api.bucket_info(data.source).private)
        if self._private_revision:
            volumes[contents.MOUNT_PATH] = Volume(
                type="dataset",
                source=self.plan.private_repository,
                mount_path=contents.MOUNT_PATH,
                revision=self._private_revision,
                read_only=True,
            )
        if list(volumes.values()) != before:
            self.api.set_space_volumes(self.plan.space, list(volumes.values()))

    def _set_secrets(self) -> None:
        space, wanted = self.plan.space, dict(self.plan.secrets)
        there = self.api.get_space_secrets(space)
        if kept := sorted(name for name in there.keys() - wanted.keys() if name.startswith("SEEDUI_")):
            log.info("   Keeping %s from before.", ", ".join(kept))
        for name, value in wanted.items():
            self.api.add_space_secret(space, name, value)
        if "SEEDUI_PASSWORD" not in {*there, *wanted}:
            self.new_password = secrets.token_urlsafe(15)
            self.api.add_space_secret(space, "SEEDUI_PASSWORD", self.new_password)

    def _set_variables(self) -> None:
        for name, value in self.plan.variables.items():
            self.api.add_space_variable(self.plan.space, name, value)

    def _upload(self) -> None:
        old = [path for path in self._old_files if path.startswith(contents.PACKAGE)]
        self._commit(self.plan.space, "space", self.plan.public, old)

    def _commit(self, name: str, kind: str, files: contents.Files, old: list[str]) -> str:
        operations: list[CommitOperation] = [CommitOperationAdd(path, data) for path, data in files.items()]
        operations += [CommitOperationDelete(path) for path in old if path not in files]
        return self.api.create_commit(name, operations, commit_message="Deploy seedui", repo_type=kind).oid

    def _wait(self) -> None:
        space = self.plan.space
        # For a moment after a change, the Hub still reports how the last run ended.
        deadline = time.monotonic() + _SECONDS_TO_BEGIN
        while (stage := self.api.get_space_runtime(space).stage) not in _BUSY and time.monotonic() < deadline:
            time.sleep(1)
        if stage not in (*_BUSY, "RUNNING"):
            self.api.restart_space(space)
        try:
            runtime = self.api.wait_for_space(space, timeout=_SECONDS_TO_BUILD, poll_interval=2)
        except TimeoutError:
            self.failure = f"The Space is still building after {_SECONDS_TO_BUILD // 60} minutes."
        else:
            self.failure = _failure(runtime)


def _failure(runtime: "SpaceRuntime") -> str:
    if runtime.stage == "RUNNING":
        return ""
    return f"The Space did not start ({runtime.stage}). {runtime.raw.get('errorMessage') or ''}".strip()


def _require_private(what: str, is_private: bool | None) -> None:
    if not is_private:
        raise SeeduiError(f"{what} is public, and would hold private data. Make it private in its settings.")


@contextmanager
def _explained(number: int) -> Iterator[None]:
    try:
        yield
    except SeeduiError:
        raise
    except HfHubHTTPError as error:
        said = f" ({error.server_message})" if error.server_message else ""
        advice = {
            401: f"The token is not valid{said}. {_SIGN_IN}",
            402: f"This needs a paid Hugging Face plan{said}. Upgrade, or name an organisation with one.",
            403: f"This token may not write under that name{said}. Check OWNER and its plan. {_SIGN_IN}",
            429: f"The Hub is limiting requests{said}. Wait, then run the same command again.",
        }.get(
            status := error.response.status_code,
            f"The Hub answered {status}{said}. Run the same command again.",
        )
        raise SeeduiError(f"Step {number} was refused. {advice} {_SHARE}") from error
    except Exception as error:  # The client's transports share no error type.
        cause = "HF_HUB_OFFLINE is set" if isinstance(error, OfflineModeIsEnabled) else error
        raise SeeduiError(
            f"Step {number} failed: {cause}. Check the connection to the Hub, then run the command again."
        ) from error
