import pytest


@pytest.fixture(autouse=True)
def _without_children(parsing_in_this_process):
    """The child has its own tests, and the pages and commands are tested with it."""
