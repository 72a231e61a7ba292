"""PostgreSQL, Redis and other programs as throwaway processes on loopback. The tests use these too."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")


class NotInstalledError(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def peak_megabytes(pid: int) -> float:
    """The most resident memory that a process has had. Linux only."""
    return _megabytes(pid, "VmHWM")


def resident_megabytes(pid: int) -> float:
    """The resident memory that a process and its children have now. Pages that they share count for each."""
    total = _megabytes(pid, "VmRSS")
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError, IndexError):
            # A child shares all of its parent's memory until it starts its own program.
            if f"PPid:\t{pid}\n" in status.read_text() and _command(status.parent.name) != _command(pid):
                total += _megabytes(int(status.parent.name), "VmRSS")
    return total


def _command(pid: int | str) -> bytes:
    return Path(f"/proc/{pid}/cmdline").read_bytes()


def _megabytes(pid: int, figure: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{figure}:")[2].split()[0]) * 1_024 / 1e6


def eventually(check: Callable[[], T], seconds: float = 120, every: float = 0.1) -> T:
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting after {seconds} s")
        time.sleep(every)
    return result


class Program:
    """A command in a process group of its own, which can be stopped and started again."""

    def __init__(self, command: Sequence[str | Path], log: Path, **options: Any) -> None:
        self.command = command
        self.log = log
        self.options = options

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, how)
        self.process.wait()

    def children(self) -> list[int]:
        listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
        return [int(pid) for pid, parent in map(str.split, listing.splitlines()) if int(parent) == self.process.pid]


class Postgres(Program):
    """A new cluster with PostgreSQL's default settings, so every commit is flushed to disk."""

    def __init__(self) -> None:
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            raise NotInstalledError("PostgreSQL's initdb is not installed")
        self.programs = Path(initdb).resolve().parent
        self.port = str(free_port())
        self.folder = Path(tempfile.mkdtemp(prefix="inbox-papers-postgres-"))
        self.url = f"postgres://papers@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        options: dict[str, Any] = {"cwd": self.folder, **({"user": "nobody"} if os.geteuid() == 0 else {})}
        if "user" in options:
            shutil.chown(self.folder, "nobody")
        create = [str(initdb), "-D", "data", "-U", "papers", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        where = ["-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", str(self.folder)]
        super().__init__([self.programs / "postgres", *where], self.folder / "log", **options)

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self) -> None:
        super().start()
        probe = [str(self.programs / "pg_isready"), "-q", "-h", "127.0.0.1", "-p", self.port, "-U", "papers"]
        eventually(lambda: subprocess.run(probe).returncode == 0)


class Redis(Program):
    def __init__(self, folder: Path) -> None:
        if not shutil.which("redis-server"):
            raise NotInstalledError("redis-server is not installed")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        super().__init__(command, folder / "redis.log", cwd=folder)

    def start(self) -> None:
        super().start()
        eventually(lambda: is_listening(self.port))
