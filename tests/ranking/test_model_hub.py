"""The hub is a server on loopback, or a closed port."""

import pytest
from huggingface_hub import constants

from benchmarks.servers import free_port
from digest.ranking import encoder as encoders
from digest.ranking.encoder import DEFAULT_MODEL, ModelUnavailableError, load_encoder
from tests.support.raw_server import dripping, raw_server
from tests.support.web_server import Reply


@pytest.fixture
def hub_at(monkeypatch):
    def hub_at(url):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")

    return hub_at


def why_not_loaded():
    with pytest.raises(ModelUnavailableError) as failure:
        load_encoder("example/model", "cpu")
    return str(failure.value)


def test_a_hub_that_is_away_is_named(hub_at, source_server, monkeypatch):
    hub_at(f"http://127.0.0.1:{(port := free_port())}")
    assert f"not on this machine, and 127.0.0.1:{port} cannot be reached" in why_not_loaded()
    hub_at(source_server.url)
    source_server.script(Reply("", 503))
    assert ("answers HTTP 503" in why_not_loaded(), len(source_server.requests)) == (True, 1)
    monkeypatch.setattr(encoders, "SECONDS_FOR_THE_HUB", 0.3)
    with raw_server(lambda: dripping(b"HTTP/1.1 200 OK\r\nX: ")) as server:
        hub_at(server.url)
        assert "took too long" in why_not_loaded()


def test_a_model_that_is_here_asks_no_hub(encoder, hub_at, source_server):
    hub_at(source_server.url)
    assert (load_encoder(DEFAULT_MODEL, "cpu").encode(["Knots"]).shape, source_server.requests) == ((1, 384), [])
