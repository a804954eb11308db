"""The `seedui` command in a process of its own, forked from one that has done the seconds of imports."""

import multiprocessing
import os
import subprocess
import sys
import threading
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

_ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
# A test that builds the pages in its own process leaves these behind.
_SET_BY_THE_APP = ("GRADIO_ANALYTICS_ENABLED", "HF_HUB_DISABLE_TELEMETRY")
_starting = threading.Lock()


def start_seedui(arguments, environment, cwd, stdout, stderr):
    """Start `seedui ARGUMENTS`, which appends its output to the files `stdout` and `stderr`."""
    arguments = list(map(str, arguments))
    with open(stdout, "ab") as out, open(stderr, "ab") as err:
        if _read_on_import(environment) != _read_on_import(_ENVIRONMENT):
            command = [sys.executable, "-m", "seedui", *arguments]
            return subprocess.Popen(command, stdout=out, stderr=err, env=environment, cwd=cwd)
    return Fork(arguments, environment, cwd or os.getcwd(), stdout, stderr)


def _read_on_import(environment):
    """The variables that libraries read as they are imported, which a fork skips."""
    return {
        name: value
        for name, value in environment.items()
        if name.startswith(("HF_", "GRADIO_")) or name.lower().endswith("_proxy")
        if name not in _SET_BY_THE_APP
    }


class Fork:
    """What tests use of `subprocess.Popen`."""

    def __init__(self, *details):
        with _starting:
            self._process = _context().Process(target=_run, args=details, daemon=True)
            self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    @property
    def returncode(self):
        # Starting a process polls all the others, and an exit code can be read from its pipe only once.
        with _starting:
            return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("seedui", timeout)
        return self.returncode


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preload"])
    # Whichever test comes first may have changed the environment.
    with mock.patch.dict(os.environ, _ENVIRONMENT, clear=True):
        forkserver.ensure_running()
    return context


def _run(arguments, environment, cwd, stdout, stderr):
    from seedui.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    for stream, path in ((1, stdout), (2, stderr)):
        with open(path, "ab") as file:
            os.dup2(file.fileno(), stream)
    os.chdir(cwd)
    main(arguments)
