import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as on Debian 12, Python keeps what a failed repeat read. `(?>(?:…)+)` is right everywhere."""
    sources = [path for package in ("accounts", "digest") for path in (ROOT / package).rglob("*.py")]
    assert sources
    assert [path.name for path in sources if POSSESSIVE_GROUP.search(path.read_text())] == []
