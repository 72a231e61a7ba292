"""Saying so when the site is too busy, its database locked or its disk too full, to do what was asked."""

import logging

from django.http import HttpRequest, HttpResponse

from digest.plumbing import disk
from digest.web.limits import BUSY, ONE_MOMENT, OverRateError, TooManyAtOnceError, too_many_requests
from digest.web.refusals import refuse_form

LOCKED = "The site's database is busy with other work. Please try again in a moment."
# PostgreSQL's codes for a lock that was not granted in time, and for a deadlock.
_LOCK_STATES = ("55P03", "40P01")

log = logging.getLogger(__name__)


def explain_overload(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """The refusal for an error that comes from too much work, a locked database or a full disk; None for any other."""
    if isinstance(error, OverRateError):
        return too_many_requests(request)
    if isinstance(error, TooManyAtOnceError):
        return refuse_form(request, 429, ONE_MOMENT, BUSY, retry_after=5)
    if _is_from_a_lock(error):
        log.warning("A request failed because the database was locked.")
        return refuse_form(request, 503, "That was not done", LOCKED, retry_after=10)
    if disk.is_from_a_full_disk(error):
        log.error("A request failed because the disk is full. %s", disk.REMEDY)
        return refuse_form(request, 503, "That was not saved", "This site's disk is full. Please try again later.")
    return None


def _is_from_a_lock(error: Exception) -> bool:
    cause = error.__cause__
    is_sqlites = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
    return is_sqlites or getattr(cause, "sqlstate", "") in _LOCK_STATES
