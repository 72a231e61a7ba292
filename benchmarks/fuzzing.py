"""Fuzz our own parsers, one at a time, guided by their coverage. It needs `pip install atheris`.

A finding is an error other than a parser's refusal, an input that takes over a second or whose time grows faster than
its length, or a result that cannot be stored.

The targets are in fuzz_targets.py. The seeds are the strings in our tests, and pieces of the real files in `--seeds`.
Coverage cannot see into a regular expression, so one input in eight is also tried with a piece repeated to 5,000
characters, and then to 40,000 if that was slow.

A finding's input is saved in `--findings`. What was found is kept in the tests named test_odd_*.py.
"""

import argparse
import gc
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
import traceback
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import atheris
import django
from django.db import connection, models

from benchmarks.fuzz_inputs import changed, literals_in, repeated, reshaped, seeds_in, spliced, stretched
from digest import environment

if TYPE_CHECKING:
    from benchmarks.fuzz_targets import Target

PROJECT = Path(__file__).parent.parent
LONGEST_INPUT = 8_000
MOST_SECONDS = 1.0
# Coverage cannot see into a regular expression, so some inputs are also tried with a piece of them repeated.
STRETCHED_ONE_IN = 8
SHORT_STRETCH = 5_000
LONG_STRETCH = 8 * SHORT_STRETCH
# Linear time would be 8 times as long, and quadratic time 64 times.
MOST_GROWTH = 24
NOTICEABLE_SECONDS = 0.003


class TooSlow(BaseException):
    """No `except Exception` in a parser may swallow it."""


class UnstorableError(Exception):
    pass


def require_storable(value: object, name: str = "a result") -> None:
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise UnstorableError(f"{name} holds a NUL or a lone surrogate")
    if isinstance(value, models.Model):
        for column in value._meta.concrete_fields:
            stored = getattr(value, column.attname)
            require_storable(stored, str(column))
            if isinstance(stored, str) and column.max_length and len(stored) > column.max_length:
                raise UnstorableError(f"{column} is too long")
    elif is_dataclass(value):
        require_storable(vars(value), name)
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            require_storable(part, name)


def _raise_too_slow(*_: object) -> None:
    raise TooSlow


@dataclass
class Run:
    name: str
    target: "Target"
    refusals: tuple[type[Exception], ...]
    folder: Path
    seconds: float
    inputs: int = 0
    # Many inputs find one fault, so each is told once, by its kind and its place in the code.
    findings: set[str] = field(default_factory=set)

    def try_input(self, content: bytes) -> None:
        seed = zlib.crc32(content)
        if self._seconds_for(content, MOST_SECONDS) and seed % STRETCHED_ONE_IN == 0:
            short = self._seconds_for(stretched(content, SHORT_STRETCH, seed), MOST_SECONDS)
            if short > NOTICEABLE_SECONDS:
                self._seconds_for(stretched(content, LONG_STRETCH, seed), MOST_GROWTH * short)
        if (used := time.process_time()) > self.seconds:
            print(f"{self.name}: {self.inputs:,} inputs in {used:.0f} s of CPU, {len(self.findings)} findings")
            sys.stdout.flush()
            # libFuzzer never returns.
            os._exit(bool(self.findings))

    def _seconds_for(self, content: bytes, allowed: float) -> float:
        """Of CPU; 0 if it is a finding."""
        self.inputs += 1
        try:
            # One slow run may be the machine's doing.
            with suppress(TooSlow):
                return self._parse(content, allowed)
            return self._parse(content, allowed)
        except (Exception, TooSlow) as error:
            self._report(error, content)
            return 0

    def _parse(self, content: bytes, allowed: float) -> float:
        start = time.thread_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, allowed)
        try:
            with suppress(*self.refusals):
                require_storable(self.target.parse(content))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.thread_time() - start

    def _report(self, error: BaseException, content: bytes) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if re.match(rf"{re.escape(str(PROJECT))}/(digest|accounts)/", frame.filename)]
        place = f"{Path(own[-1].filename).name}:{own[-1].lineno}" if own else str(error)
        finding = f"{type(error).__name__}: {place}"
        if finding not in self.findings:
            self.findings.add(finding)
            path = self.folder / f"{self.name}-{zlib.crc32(content):08x}"
            path.write_bytes(content)
            print(f"  {finding} {ascii(str(error))[:100] if own else ''} in {path}", flush=True)


def fuzz(run: Run, seeds: Path, corpus: Path) -> None:
    target = run.target
    paths = [path for path in sorted(seeds.rglob("*.*")) if re.search(target.seeds, str(path.relative_to(seeds)))]
    literals = literals_in(path for pattern in target.tests for path in (PROJECT / "tests").glob(pattern))
    corpus.mkdir()
    for number, seed in enumerate([*literals, *(one for path in paths for one in seeds_in(path, target.takes_text))]):
        (corpus / str(number)).write_bytes(seed)
    texts = [one.decode(errors="replace") for one in literals or literals_in((PROJECT / "tests/sources").glob("*.py"))]
    pieces = sorted({*texts, *(word for text in texts for word in re.findall(r"<[^<>]+>|\\?\w+|\W", text))})

    def mutate(content: bytes, longest: int, seed: int) -> bytes:
        random = Random(seed)
        if (choice := random.random()) < 0.2:
            return bytes(atheris.Mutate(content, longest))
        if choice < 0.3:
            return changed(content, lambda text: repeated(text, random.choice([40, 400]), random), random)[:longest]
        if choice < 0.5 and (other := reshaped(content, random)) != content:
            return other[:longest]
        return changed(content, lambda text: spliced(text, pieces, random), random)[:longest]

    signal.signal(signal.SIGVTALRM, _raise_too_slow)
    options = [f"-max_len={LONGEST_INPUT}", "-verbosity=0", f"-artifact_prefix={run.folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], run.try_input, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=Path, required=True, help="a folder of real replies, libraries and bounces")
    parser.add_argument("--findings", type=Path, required=True, help="a folder for the inputs that find something")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU, for each target")
    parser.add_argument("--only", nargs="+", help="the names of some targets")
    arguments = parser.parse_args()
    arguments.findings.mkdir(parents=True, exist_ok=True)
    statuses = []
    with tempfile.TemporaryDirectory() as folder:
        environment.isolate(Path(folder))
        os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DATABASE_URL="", DIGEST_SOURCES="none")
        with atheris.instrument_imports(include=["digest", "accounts"]):
            django.setup()
            from benchmarks.fuzz_targets import REFUSALS, TARGETS, prepare
        if unknown := set(arguments.only or ()) - TARGETS.keys():
            parser.error(f"{', '.join(sorted(unknown))} is none of {', '.join(TARGETS)}")
        prepare()
        connection.close()
        # Or else a collection of all that was imported would pass for a slow input.
        gc.freeze()
        for name in arguments.only or TARGETS:
            run = Run(name, TARGETS[name], REFUSALS, arguments.findings, arguments.seconds)
            child = multiprocessing.get_context("fork").Process(
                target=fuzz, args=(run, arguments.seeds, Path(folder, f"corpus-{name}"))
            )
            child.start()
            child.join()
            statuses.append(child.exitcode)
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
