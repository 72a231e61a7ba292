"""Parse a file in a child process, under caps on time, memory and output that the file cannot get round.

The child is a fresh Python that imports only the parser's module. It reads the file from its standard input, and
answers with a line of JSON for each thing that the parser yields.

A guard in the same process would have to foresee each way in which a file can mislead a parser.
"""

import errno
import io
import json
import logging
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO, Any

AT_ONCE = 2
# The cap is on the CPU's time, and a busy machine gives the child only a share of that.
DEADLINE_FACTOR = 3
# The child's exit codes.
_REFUSED, _OUT_OF_MEMORY, _TOO_MUCH_OUTPUT = 3, 4, 5
_ADVICE = "Split it, or save it again as plain text, such as “CSV UTF-8”."

_children = threading.BoundedSemaphore(AT_ONCE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caps:
    seconds: int
    memory_megabytes: int
    output_megabytes: int


def parse_capped(
    parser: Callable[..., Iterable[object]], content: bytes, *arguments: str, caps: Caps, refusal: type[Exception]
) -> Iterator[Any]:
    """What `parser(content, *arguments)` yields. Raises `refusal` if the parser does, fails, or passes a cap."""
    names = [f"{one.__module__}:{one.__name__}" for one in (parser, refusal)]
    with _children, tempfile.TemporaryFile() as output:
        status, errors = _run_child([*names, *arguments], content, caps, output)
        output.seek(0)
        answer = output.read() if status in (0, _REFUSED) else b""
    if status == 0:
        return map(json.loads, io.BytesIO(answer))
    if status == _REFUSED:
        raise refusal(json.loads(answer))
    causes = {
        -signal.SIGXCPU: f"Reading the file takes more than {caps.seconds} seconds.",
        _OUT_OF_MEMORY: f"Reading the file takes more than {caps.memory_megabytes:,} MB of memory.",
        _TOO_MUCH_OUTPUT: f"The file unpacks to more than {caps.output_megabytes:,} MB of text.",
    }
    if status not in causes:
        log.error("%s ended with status %s. %s", names[0], status, errors)
    raise refusal(f"{causes.get(status, 'The file could not be read to its end.')} {_ADVICE}")


def _run_child(job: Sequence[str], content: bytes, caps: Caps, output: IO[bytes]) -> tuple[int, str]:
    """Run the child, and return its exit status and the end of what it wrote to standard error."""
    command = [sys.executable, "-P", "-m", __name__, json.dumps([astuple(caps), job])]
    # openpyxl imports NumPy, which would reserve memory for a thread on each core.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    deadline = DEADLINE_FACTOR * caps.seconds
    with tempfile.TemporaryFile() as errors:
        try:
            child = subprocess.run(
                command, input=content, stdout=output, stderr=errors, env=environment, timeout=deadline
            )
        except subprocess.TimeoutExpired:
            return -signal.SIGXCPU, ""
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 2_000))
        return child.returncode, errors.read().decode(errors="replace")


def _answer(job: Sequence[str], content: bytes, output: IO[bytes]) -> int:
    parser, refusal = map(pkgutil.resolve_name, job[:2])
    try:
        for value in parser(content, *job[2:]):
            line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
            output.write(line.encode(errors="surrogatepass") + b"\n")
    except refusal as error:
        output.seek(0)
        output.truncate()
        output.write(json.dumps(str(error)).encode())
        return _REFUSED
    return 0


def _apply_caps(caps: Caps) -> None:
    _lower_limit(resource.RLIMIT_CORE, 0)
    _lower_limit(resource.RLIMIT_CPU, caps.seconds)
    _lower_limit(resource.RLIMIT_FSIZE, caps.output_megabytes * 1_000_000)
    memory = caps.memory_megabytes * 1_000_000

    def stop_if_too_large(*_: object) -> None:
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > memory:
            os._exit(_OUT_OF_MEMORY)

    if sys.platform == "darwin":
        # macOS does not enforce a limit on memory, so the child watches its own.
        signal.signal(signal.SIGALRM, stop_if_too_large)
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    else:
        _lower_limit(resource.RLIMIT_AS, memory)


def _lower_limit(kind: int, limit: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling), ceiling))


def _be_the_child() -> int:
    limits, job = json.loads(sys.argv[1])
    caps = Caps(*limits)
    _apply_caps(caps)
    try:
        status = _answer(job, sys.stdin.buffer.read(), sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except MemoryError:
        return _OUT_OF_MEMORY
    except OSError as error:
        if error.errno != errno.EFBIG:
            raise
        return _TOO_MUCH_OUTPUT
    # A C library that is denied memory reports a damaged file.
    return _OUT_OF_MEMORY if status == _REFUSED and _peak_megabytes() > 0.95 * caps.memory_megabytes else status


def _peak_megabytes() -> float:
    """The most address space that this process has used, which is what Linux limits."""
    status = Path("/proc/self/status")
    return int(status.read_text().partition("VmPeak:")[2].split()[0]) * 1_024 / 1e6 if status.exists() else 0


if __name__ == "__main__":
    # Python's own exit would need memory, and would try to write again.
    os._exit(_be_the_child())
