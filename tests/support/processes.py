"""The product and its servers as real processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.support import eventually, free_port, is_listening, missing

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def running(command, log, stop_with=signal.SIGKILL, **options):
    with Path(log).open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, stop_with)
        process.wait()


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

    def run(self, *arguments, fails=False, **settings):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env | settings, cwd=self.folder, capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails else done.stdout

    def start(self, *command):
        return self.enter_context(running(command, self.log, env=self.env, cwd=self.folder))

    def manage(self, *arguments):
        return self.start(sys.executable, ROOT / "manage.py", *arguments)

    def status(self):
        return json.loads(self.run("status", "--json"))

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name


@contextmanager
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        missing("PostgreSQL's initdb is not installed")
    port, programs = free_port(), Path(initdb).resolve().parent
    with tempfile.TemporaryDirectory(prefix="inbox-papers-postgres-") as folder:
        # PostgreSQL refuses to run as root.
        options = {"cwd": folder, **({"user": "nobody"} if os.geteuid() == 0 else {})}
        if "user" in options:
            shutil.chown(folder, "nobody")
        create = [initdb, "-D", "data", "-U", "papers", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        server = [programs / "postgres", "-D", "data", "-p", str(port), "-h", "127.0.0.1", "-k", folder]
        with running(server, Path(folder) / "log", signal.SIGINT, **options):
            probe = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "papers"]
            eventually(lambda: subprocess.run(probe).returncode == 0)
            yield f"postgres://papers@127.0.0.1:{port}/postgres"


@contextmanager
def redis(folder):
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    port = free_port()
    with running(
        ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""], folder / "redis.log", cwd=folder
    ):
        eventually(lambda: is_listening(port))
        yield f"redis://127.0.0.1:{port}/0"
