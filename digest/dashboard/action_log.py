"""The history of what staff have done, kept in the admin's own log."""

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.http import HttpRequest

from digest.dashboard.pages import ReadOnly


def record(request: HttpRequest, subject: str, done: str) -> None:
    """Add an entry to the history. Neither text may name a subscriber, since the entry would outlast their account."""
    assert request.user.pk
    LogEntry.objects.create(user_id=request.user.pk, object_repr=subject[:200], action_flag=CHANGE, change_message=done)


def announce(request: HttpRequest, subject: str, done: str) -> None:
    """Tell the operator, and the history."""
    messages.success(request, done)
    record(request, subject, done)


class HistoryAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["action_time", "user", "object_repr", "what"]
    list_display_links = None
    list_filter = ["user"]
    list_select_related = ["user"]

    def what(self, entry: LogEntry) -> str:
        return "Deleted." if entry.is_deletion() else entry.get_change_message()
