import pytest

from accounts.access import key_of
from accounts.tokens import Purpose
from digest.web.reader_cookie import COOKIE
from tests.support.factories import make_reader


@pytest.fixture
def reader(sample_papers, client):
    """Signed in on `client`."""
    reader = make_reader()
    client.cookies[COOKIE] = key_of(reader, Purpose.BROWSER)
    return reader
