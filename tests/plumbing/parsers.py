"""Parsers for the child process to import."""

import os
import sys
import time
from itertools import repeat


def describe_itself(content):
    import digest.references.reading  # noqa: F401

    return os.getpid(), list(sys.modules), content.decode()


def refuse_midway(_):
    yield "line 1"
    raise ValueError("Line 2 is wrong.")


def hoard(_):
    return [len([b"x" * size for size in repeat(10_000_000, 50)])]


def talk_for_ever(_):
    return repeat("x" * 1_000)


def crash(_):
    os.abort()


def spin(_):
    while True:
        pass


def sleep(_):
    time.sleep(600)
