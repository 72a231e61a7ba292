import pytest

from digest.membership.list_import import import_list


@pytest.fixture(autouse=True)
def _without_children(parsing_in_this_process):
    """The child has its own tests, and the pages and commands are tested with it."""


@pytest.fixture
def load(db, tmp_path, clock):
    def load(text, confirmed=True, **options):
        path = tmp_path / "list.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_list(path, confirmed, **options)

    return load
