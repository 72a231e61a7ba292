import pytest

from digest.labs.members import start_lab
from digest.labs.models import Member
from tests.support.factories import make_paper, make_reader


@pytest.fixture
def group(db, clock):
    """A lab's members: Ada, Wei and one who has given no name."""
    ada = start_lab(make_reader("ada@example.org", ["knots"], name="Ada <A>"), "Knot <Lab>")
    others = make_reader("wei@example.org", ["knots"], name="Wei"), make_reader("nameless@example.org", ["knots"])
    return ada, *(Member.objects.create(lab=ada.lab, subscriber=reader) for reader in others)


@pytest.fixture
def papers(group):
    return [make_paper(f"2603.0000{number}", f"On rope {number}") for number in range(6)]
