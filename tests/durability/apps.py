"""Other ways to start the app than `python app.py`."""

import multiprocessing
import os
import subprocess

from tests.server import Server
from tests.support import eventually


class Launched(Server):
    def __init__(self, program, folder, *flags, **options):
        super().__init__(folder, *flags, **options)
        self.command = [str(part) for part in (*program, *self.flags)]

    def launch(self):
        with open(self.folder / "server.log", "ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=self.environment, cwd=self.folder
            )

    def start(self):
        self.launch()
        eventually(self._ready, 180)
        return self

    def refusal(self):
        """The last line of a start that must fail as bad input."""
        self.launch()
        assert self.process.wait(180) == 2, self.output
        assert "Traceback" not in self.output
        return self.output.splitlines()[-1]


class Forked(Server):
    """A process of its own that skips the seconds of imports, for tests that start it many times."""

    def start(self):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["seedui.cli.serve", "seedui.ui.server", "alembic.command"])
        (self.folder / "server.log").touch()
        arguments = (["serve", *map(str, self.flags)], self.environment, self.folder)
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
        self.process.start()
        self.process.poll, self.process.wait = lambda: self.process.exitcode, self.process.join
        eventually(self._ready, 180)
        return self


def _serve(arguments, environment, folder):
    from seedui.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    with open("server.log", "ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    main(arguments)
