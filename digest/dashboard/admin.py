"""The admin's lists. The ledger and the catalogue are read-only here: only the stages write them."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet, URLField
from django.http import HttpRequest

from accounts.models import Subscriber, Topic
from digest.dashboard.feed_admin import FeedAdmin
from digest.dashboard.pins_and_notes import MAX_AT_ONCE, mark_papers
from digest.dashboard.subscriber_admin import SubscriberAdmin
from digest.editions.models import Edition, Pick
from digest.outbox import ledger
from digest.outbox.models import Delivery, Report
from digest.papers.models import FetchProblem, JournalFeed, Paper, SourceState

admin.site.site_header = admin.site.site_title = "Inbox Papers"
admin.site.index_template = "admin/front.html"
admin.site.register(JournalFeed, FeedAdmin)
admin.site.register(Subscriber, SubscriberAdmin)


class ReadOnly:
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Topic)
class TopicAdmin(admin.ModelAdmin):
    list_display = ["name", "field", "description", "categories", "needs_source"]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Its papers stay. Listing the rows that file them under it would take minutes."""
        return [str(topic) for topic in objs], {"topics": len(objs)}, set(), []


@admin.register(Paper)
class PaperAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["key", "title", "listed_on", "upvotes", "comments", "is_withdrawn", "mark__kind"]
    list_filter = ["listed_on", "mark__kind"]
    list_select_related = ["mark"]
    actions = ["pin", "hide", "unmark"]
    search_fields = ["=key", "title"]
    formfield_overrides = {URLField: {"assume_scheme": "https"}}
    ordering = ["-listed_on", "-upvotes"]

    def has_mark_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("papers.change_paper")

    @admin.action(description="Pin to the front page and to the next digests", permissions=["mark"])
    def pin(self, request: HttpRequest, queryset: QuerySet[Paper]) -> None:
        self._mark(request, queryset, "pin")

    @admin.action(description="Hide from the site and from digests", permissions=["mark"])
    def hide(self, request: HttpRequest, queryset: QuerySet[Paper]) -> None:
        self._mark(request, queryset, "hide")

    @admin.action(description="Unpin, or show again", permissions=["mark"])
    def unmark(self, request: HttpRequest, queryset: QuerySet[Paper]) -> None:
        self._mark(request, queryset, "unmark")

    def _mark(self, request: HttpRequest, queryset: QuerySet[Paper], action: str) -> None:
        if queryset.count() > MAX_AT_ONCE:
            self.message_user(request, f"Choose {MAX_AT_ONCE} papers at most.", messages.ERROR)
        else:
            mark_papers(request, queryset, action)


class PickInline(ReadOnly, admin.TabularInline):
    model = Pick
    fields = ["position", "paper", "reason", "because_of"]


@admin.register(Edition)
class EditionAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["__str__", "subscriber", "is_welcome", "created_at", "outcome"]
    list_select_related = ["subscriber", "delivery"]
    search_fields = ["subscriber__email"]
    inlines = [PickInline]

    def outcome(self, edition: Edition) -> str:
        return edition.delivery.state if edition.delivery else "nothing new to say"


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["__str__", "subscriber", "state", "attempts", "created_at", "sent_at", "reply"]
    list_filter = ["state", "kind"]
    search_fields = ["subscriber__email"]
    actions = ["resend", "count_as_sent"]

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("outbox.change_delivery")

    @admin.action(description="Send again (unknown or failed)", permissions=["settle"])
    def resend(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        left_out = "Any that bounced, expired or were followed by a newer one are left as they are."
        self.message_user(request, f"{ledger.resend(queryset):,} queued again. {left_out}")

    @admin.action(description="Count as sent (unknown)", permissions=["settle"])
    def count_as_sent(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.message_user(request, f"{ledger.count_as_sent(queryset):,} counted as sent.")


@admin.register(Report)
class ReportAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["received_at", "delivery__subscriber", "kind", "detail"]
    list_select_related = ["delivery__subscriber"]
    list_filter = ["kind"]
    search_fields = ["delivery__subscriber__email"]


@admin.register(SourceState)
class SourceAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["name", "newest_day", "succeeded_at", "next_fetch_at", "error"]


@admin.register(FetchProblem)
class FetchProblemAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["seen_at", "source", "message"]
    list_filter = ["source"]
    ordering = ["-seen_at"]
