"""All readers reach Zotero from this site's one address, so they share its patience."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from digest.library.models import KeyTrial
from digest.plumbing.setbacks import WHOLE, BackOff, put_off, put_off_until
from digest.references.zotero_api import KeyRefusedError, Zotero
from digest.sources.http import Http
from digest.sources.records import SourceError

NAME = "zotero"
ONLY_AS_ASKED = BackOff(timedelta(0), timedelta(0))
# After six bad keys in five minutes, Zotero refuses every key from that address.
TRIALS_COUNT_FOR = timedelta(minutes=6)
MAX_TRIALS = 5
# So typed keys never stop the daily readings, and one reader's never stop another's.
MAX_TYPED_TRIALS = 4
MAX_TRIALS_A_READER = 3


def rests_until() -> datetime | None:
    return put_off_until(NAME)


def is_zotero_open() -> bool:
    return not _seconds_of_rest() and _recent_trials().count() < MAX_TRIALS


@contextmanager
def asking_zotero(reader_id: int, key: str, http: Http, most_trials: int = MAX_TRIALS) -> Iterator[Zotero]:
    """Yield a client for Zotero, and keep count of refused keys and of the waits that it asks for.

    Raises SourceError, without asking, while Zotero wants rest or one more bad key would be too many.
    """
    if seconds := _seconds_of_rest():
        raise SourceError("it has asked this site to wait", seconds)
    KeyTrial.objects.filter(at__lte=timezone.now() - TRIALS_COUNT_FOR).delete()
    # Stored before the count, so that of two at once at least one sees the other.
    trial = KeyTrial.objects.filter(pk=KeyTrial.objects.create(whose=reader_id).pk)
    zotero = Zotero(settings.ZOTERO_URL, http, key, on_accepted=cache(trial.delete))
    try:
        _require_room(reader_id, most_trials)
        yield zotero
    except KeyRefusedError:
        # A row of its own, since Zotero counts from the refusal, and a reading can be long.
        KeyTrial.objects.create(whose=reader_id)
        raise
    finally:
        trial.delete()
        _rest_for(zotero.requested_wait)


def _recent_trials() -> QuerySet[KeyTrial]:
    return KeyTrial.objects.filter(at__gt=timezone.now() - TRIALS_COUNT_FOR)


def _require_room(reader_id: int, most_trials: int) -> None:
    readers = list(_recent_trials().values_list("whose", flat=True))
    if readers.count(reader_id) > MAX_TRIALS_A_READER:
        raise SourceError("it has just refused several of your keys", TRIALS_COUNT_FOR.total_seconds())
    if len(readers) > most_trials:
        raise SourceError("too many keys from this site have just been tried", TRIALS_COUNT_FOR.total_seconds())


def _seconds_of_rest() -> float:
    until = rests_until()
    return (until - timezone.now()).total_seconds() if until else 0


def _rest_for(seconds: float) -> None:
    if seconds > _seconds_of_rest():
        put_off(NAME, WHOLE, SourceError("it has asked this site to wait", seconds), ONLY_AS_ASKED)
