import os
from dataclasses import replace

import pytest

from digest.plumbing import capped_parsing
from digest.plumbing.capped_parsing import Caps, parse_capped
from digest.references import reading
from digest.references.entries import UnreadableLibraryError
from tests.plumbing import parsers
from tests.support.workbooks import padded, workbook

CAPS = Caps(seconds=20, memory_megabytes=200, output_megabytes=1)


def parse(parser, content=b"", caps=CAPS):
    return list(parse_capped(parser, content, caps=caps, refusal=ValueError))


def test_the_child_is_another_process_and_loads_neither_django_nor_torch():
    pid, modules, text = parse(parsers.describe_itself, "Zoë\n\u2028".encode())
    assert (pid != os.getpid(), text) == (True, "Zoë\n\u2028")
    assert not {"django", "torch"} & set(modules)


@pytest.mark.parametrize(
    ("parser", "cause"),
    [
        (parsers.refuse_midway, "^Line 2 is wrong.$"),
        (parsers.hoard, "more than 200 MB of memory"),
        (parsers.talk_for_ever, "more than 1 MB of text"),
        (parsers.crash, "could not be read to its end"),
    ],
)
def test_a_parser_that_goes_wrong_gives_a_message(parser, cause):
    with pytest.raises(ValueError, match=cause):
        parse(parser)


@pytest.mark.parametrize(("parser", "factor"), [(parsers.spin, 60), (parsers.sleep, 0.3)])
def test_neither_work_nor_waiting_outlasts_the_cap(parser, factor, monkeypatch):
    monkeypatch.setattr(capped_parsing, "DEADLINE_FACTOR", factor)
    with pytest.raises(ValueError, match="more than 1 seconds"):
        parse(parser, caps=replace(CAPS, seconds=1))


def test_a_small_workbook_with_an_endless_row_meets_the_cap_on_memory(monkeypatch):
    monkeypatch.setattr(reading, "CAPS", replace(reading.CAPS, memory_megabytes=160))
    plain = workbook(Papers=[("Title",), ("On Knots",)])
    assert [entry.title for entry in reading.read_library("a.xlsx", plain)] == ["On Knots"]
    with pytest.raises(UnreadableLibraryError, match="160 MB of memory"):
        reading.read_library("a.xlsx", padded(plain, "sheet2.xml", b"</row>", b"<c/>" * 3_000_000))
