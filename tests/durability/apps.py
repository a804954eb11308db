"""Other ways to start the app than `python app.py`."""

import subprocess

from tests.forks import start_seedui
from tests.server import Server


class Launched(Server):
    def __init__(self, program, folder, *flags, **options):
        super().__init__(folder, *flags, **options)
        self.command = [str(part) for part in (*program, *self.flags)]

    def launch(self):
        with open(self.folder / "server.log", "ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=self.environment, cwd=self.folder
            )

    def refusal(self):
        """The last line of a start that must fail as bad input."""
        self.launch()
        assert self.process.wait(180) == 2, self.output
        assert "Traceback" not in self.output
        return self.output.splitlines()[-1]


class Forked(Server):
    """A process of its own that skips the seconds of imports. Use it unless the test is about starting."""

    def launch(self):
        log = self.folder / "server.log"
        self.process = start_seedui(["serve", *self.flags], self.environment, self.folder, log, log)
