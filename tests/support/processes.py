"""The product and its servers as real processes."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from benchmarks.servers import NotInstalledError, Program, free_port
from tests.support import missing

ROOT = Path(__file__).resolve().parents[2]


class Site(ExitStack):
    """An installation in a folder of its own."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.port, self.log = folder, free_port(), folder / "log"
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env |= {"DIGEST_DATA_DIR": str(folder / "data"), "DIGEST_ISOLATED_IN": "", "SITE_URL": self.url}
        self.env |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
        self.env |= {"TMPDIR": str(folder), "NO_PROXY": "127.0.0.1", **settings}

    def run(self, *arguments, fails=False, out=False, **settings):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env | settings, cwd=self.folder, capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails and not out else done.stdout

    def start(self, *command):
        return self.enter_context(Program(command, self.log, env=self.env, cwd=self.folder)).process

    def manage(self, *arguments):
        return self.start(sys.executable, ROOT / "manage.py", *arguments)

    def status(self):
        return json.loads(self.run("status", "--json"))

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name


def installed(server, *arguments):
    try:
        return server(*arguments)
    except NotInstalledError as error:
        missing(str(error))
