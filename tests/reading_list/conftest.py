import pytest

from tests.support.factories import make_paper, make_reader
from tests.support.readers import sign_in


@pytest.fixture
def reader(db, clock, client, parsing_in_this_process):
    sign_in(client, reader := make_reader(interests=["knots"]))
    return reader


@pytest.fixture
def knots(reader):
    abstract = "Sailors tie the colours of fine-tuning."
    return make_paper("2603.00001", "Knots that hold", abstract, authors=("Jörg Müller",), categories=("math.GT",))


@pytest.fixture
def ropes(reader):
    return make_paper("2603.00002", "Ropes that fray", "Climbers hold knots.", authors=("Ada Wang",))
