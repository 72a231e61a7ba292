import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.management.color import no_style
from django.db import connection
from django.db.models.signals import post_migrate
from hypothesis import settings as hypothesis_settings

from accounts.models import Topic
from digest.papers import catalogue, looking_up, meaning_index
from digest.plumbing import capped_parsing
from digest.plumbing.memory import collect_garbage_seldom
from digest.ranking.encoder import DEFAULT_MODEL, ModelUnavailableError, encoder_of
from digest.recommend import large_libraries, pool_cache, readings
from tests.support import NOW, missing
from tests.support.look_ups import Services
from tests.support.processes import Site
from tests.support.pubmed import FakePubmed
from tests.support.remembered_vectors import remember_vectors
from tests.support.smtp import MailServer
from tests.support.web_server import ScriptedServer

SLOWEST_FILES = ("test_postgresql.py", "test_many_processes.py", "test_browser_mishaps.py", "test_stored_data.py")

collect_garbage_seldom()

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest files go first, so that one worker is not left with them at the end."""
    items.sort(key=lambda item: (item.path.name not in SLOWEST_FILES, item.path.parent.name != "deployment"))
    # Of tests that share an id, the workers would silently run only one.
    if repeated := [name for name, count in Counter(item.nodeid for item in items).items() if count > 1]:
        raise pytest.UsageError(f"Several tests have the id {repeated[0]}.")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """A test with real transactions empties every table, and later ones need the topics that migrations made."""
    with django_db_blocker.unblock():
        topics = list(Topic.objects.all())

    def put_topics_back(**_):
        Topic.objects.bulk_create(topics, ignore_conflicts=True)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), [Topic]):
                cursor.execute(statement)

    # Django sends this signal after emptying the tables, too.
    post_migrate.connect(put_topics_back, sender=apps.get_app_config("accounts"), weak=False)


@pytest.fixture(autouse=True)
def own_data_dir(settings, tmp_path):
    settings.DIGEST_DATA_DIR = tmp_path
    pool_cache.pool = None
    pool_cache.wide = None
    pool_cache.by_words = None
    meaning_index._index_of.cache_clear()
    readings._parser_of.cache_clear()
    large_libraries._library.cache_clear()
    catalogue.vocabulary_of.cache_clear()
    cache.clear()


@pytest.fixture(autouse=True)
def _one_try_a_look_up(monkeypatch):
    """Most tests have no service to look papers up at, and a library would wait seconds to try again."""
    monkeypatch.setattr(looking_up, "ATTEMPTS", 1)


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which the project may read but not hold."""
    folder = Path(os.environ.get("SHARED_DIR") or Path(__file__).resolve().parents[2] / "shared")
    if not (folder / "data").is_dir():
        pytest.skip("the folder of recorded data (SHARED_DIR) is absent")
    return folder


@pytest.fixture(scope="session")
def encoder():
    try:
        encoder = encoder_of(DEFAULT_MODEL, "cpu")
    except ModelUnavailableError as error:
        missing(str(error))
    remember_vectors(encoder.model)
    return encoder


@pytest.fixture
def clock(time_machine):
    time_machine.move_to(NOW, tick=False)
    return time_machine


@pytest.fixture
def smtp(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server


@pytest.fixture
def source_server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def pubmed(db, clock, settings, source_server, monkeypatch):
    monkeypatch.setattr("digest.sources.pubmed.SECONDS_BETWEEN_REQUESTS", 0)
    settings.PUBMED_URL = source_server.url
    return FakePubmed(source_server)


@pytest.fixture
def sample_papers(db, clock):
    from digest.demo.sample_papers import load_samples
    from digest.papers.embedding import embed_all_papers

    load_samples()
    embed_all_papers()


@pytest.fixture
def with_model(settings, encoder):
    """Name it before any fixture that embeds."""
    settings.DIGEST_MODEL = encoder.name


@pytest.fixture
def site(tmp_path):
    """Before its first start, with no data folder."""
    with Site(tmp_path) as site:
        yield site


@pytest.fixture(scope="session")
def template_site(tmp_path_factory):
    """Migrating takes seconds, so it is done once, and tests get copies."""
    with Site(tmp_path_factory.mktemp("template")) as site:
        site.status()
        yield site


@pytest.fixture
def migrated_site(site, template_site):
    shutil.copytree(template_site.folder / "data", site.folder / "data")
    return site


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-days", "2"]
    where = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run([*request, *where], check=True, capture_output=True)
    return path


@pytest.fixture
def parsing_in_this_process(monkeypatch):
    """For tests that read hundreds of tiny files, where starting a child for each would take most of the time."""

    def answer_here(job, content, caps, output):
        return capped_parsing._answer(job, content, output), ""

    monkeypatch.setattr(capped_parsing, "_run_child", answer_here)


@pytest.fixture
def look_up_services(source_server, settings, monkeypatch):
    return Services(source_server).serve(settings, monkeypatch)
