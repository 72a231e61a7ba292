"""Libraries that no reference manager means to write."""

import pytest

from digest.references import bibtex, csv_table, endnote_xml
from digest.references.entries import Unread, UnreadableLibraryError


def test_a_number_far_past_unicode_spoils_no_entry():
    entries = bibtex.read(f"@misc{{a, title={{Braids &#{'7' * 5_000};}}}}\n@misc{{b, title={{Knots}}}}")
    assert [entry.title for entry in entries] == ["Braids \ufffd", "Knots"]


def test_a_comment_in_endnotes_xml_is_no_part_of_a_title():
    record = "<record><titles><title>Long <!-- checked --><style>braids</style></title></titles></record>"
    [entry] = endnote_xml.read(f"<xml><records>{record}</records></xml>")
    assert entry.title == "Long braids"


def test_a_table_whose_every_row_runs_to_its_end_is_refused():
    with pytest.raises(UnreadableLibraryError, match="Too many rows have a quotation mark that is not closed"):
        list(csv_table.read("Title,Year\n" + 'Braids","\n' * 5_000))


def test_many_stray_quotation_marks_cost_only_their_rows():
    entries = list(csv_table.read("Title,Year\n" + '"Braids,2020\nKnots,2021\n' * 100))
    assert [isinstance(entry, Unread) or entry.title for entry in entries] == [True, "Knots"] * 100
