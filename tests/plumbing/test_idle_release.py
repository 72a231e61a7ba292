import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from digest.interests import translation
from digest.interests.vocabulary import Vocabulary
from digest.plumbing import idle_release, memory
from digest.plumbing.idle_release import IDLE_SECONDS, KeptWhileUsed
from digest.ranking import encoder as encoders


class Model:
    def token_counts(self, texts):
        return list(map(len, texts))

    def encode(self, texts, batch_size):
        return np.array([[len(text), text.count("o"), 1] for text in texts])


@pytest.fixture
def wait(monkeypatch):
    """Moves a made-up clock on, and runs the timers that are due. Collecting garbage is slow, so it is left out."""
    now = [0]
    timers = []

    def timer(seconds, call):
        return SimpleNamespace(start=lambda: timers.append((now[0] + seconds, call)))

    def wait(seconds):
        now[0] += seconds
        for due in [one for one in timers if one[0] <= now[0]]:
            timers.remove(due)
            due[1]()

    monkeypatch.setattr(idle_release, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(idle_release, "Timer", timer)
    monkeypatch.setattr(idle_release, "free_what_is_unused", lambda: None)
    return wait


def test_it_is_kept_while_it_is_asked_for_and_no_longer(wait):
    kept = KeptWhileUsed(Model)
    first = weakref.ref(kept.get())
    for _ in range(3):
        wait(IDLE_SECONDS - 1)
        assert kept.get() is first()
    wait(IDLE_SECONDS)
    assert first() is None
    second = weakref.ref(kept.get())
    wait(IDLE_SECONDS)
    assert second() is None


def test_a_failure_to_load_is_not_kept(wait):
    loads = iter([lambda: 1 / 0, Model])
    kept = KeptWhileUsed(lambda: next(loads)())
    with pytest.raises(ZeroDivisionError):
        kept.get()
    assert isinstance(kept.get(), Model)


def test_a_translator_gives_its_model_and_old_vocabularies_back_and_reads_as_before(wait, monkeypatch):
    models = weakref.WeakSet()

    def load(name, device):
        models.add(model := Model())
        return encoders.Encoder(name, device, model)

    monkeypatch.setattr(encoders, "load_encoder", load)
    translator = translation.Translator("example/model")
    vocabulary = Vocabulary(title_phrases={"knot": 3, "topology": 2, "lace": 2})
    assert (translator.translate("topologí", vocabulary), len(models)) == ("topology", 1)
    wait(IDLE_SECONDS)
    assert not models
    assert translator.translate("topologí", vocabulary) == "topology"
    vocabulary = weakref.ref(vocabulary)
    assert vocabulary() is None


def test_a_model_whose_parts_refer_to_each_other_is_freed_even_if_frozen():
    model = Model()
    model.owner = model
    gc.freeze()
    model = weakref.ref(model)
    memory.free_what_is_unused()
    assert model() is None
    assert gc.get_freeze_count()
