"""Middleware that says so when the site is too busy, or its disk too full, to do what was asked."""

import logging

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from digest.plumbing import disk
from digest.web.limits import BUSY, TooManyAtOnceError
from digest.web.pages import notice

log = logging.getLogger(__name__)


class ExplainOverload(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, TooManyAtOnceError):
            response = notice(request, "One moment, please", BUSY, status=429)
            response["Retry-After"] = 5
            return response
        if disk.is_from_a_full_disk(error):
            log.error("A request failed because the disk is full. %s", disk.REMEDY)
            return notice(
                request, "That was not saved", "This site's disk is full. Please try again later.", status=503
            )
        return None
