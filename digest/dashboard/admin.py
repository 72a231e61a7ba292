"""The admin's lists. The ledger and the catalogue are read-only here: only the stages write them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, URLField
from django.http import HttpRequest

from accounts import states
from accounts.models import Subscriber, Topic
from digest.dashboard.forms import FollowForm, SubscriberForm
from digest.editions.models import Edition, Follow, Pick
from digest.outbox import ledger
from digest.outbox.models import Delivery, Report
from digest.papers.models import FetchProblem, Paper, SourceState

admin.site.site_header = admin.site.site_title = "Inbox Papers"
admin.site.index_template = "admin/front.html"


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class FollowInline(admin.TabularInline):
    model = Follow
    form = FollowForm
    raw_id_fields = ["paper"]
    extra = 0
    verbose_name = "followed author"


@admin.register(Subscriber)
class SubscriberAdmin(admin.ModelAdmin):
    form = SubscriberForm
    list_display = ["email", "state", "frequency", "confirmed_at", "next_due_at"]
    list_filter = ["state", "frequency"]
    search_fields = ["email", "name"]
    filter_horizontal = ["topics"]
    readonly_fields = [
        "email",
        "state",
        "consent",
        "confirmed_at",
        "left_at",
        "resumes_at",
        "next_due_at",
        "last_served_at",
    ]
    fields = [*readonly_fields, *SubscriberForm.Meta.fields]
    inlines = [FollowInline]
    actions = ["unsubscribe"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Consent comes through the form or an import."""
        return False

    def save_model(self, request: HttpRequest, obj: Subscriber, form: Any, change: bool) -> None:
        states.save_preferences(obj, [name for name in form.changed_data if name != "topics"])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """A subscriber's editions and deliveries go with them, though they cannot be deleted alone."""
        rows, counts, _, protected = super().get_deleted_objects(objs, request)
        return rows, counts, set(), protected

    @admin.action(description="Unsubscribe the selected subscribers", permissions=["change"])
    def unsubscribe(self, request: HttpRequest, queryset: QuerySet[Subscriber]) -> None:
        for subscriber_id in queryset.values_list("pk", flat=True):
            states.unsubscribe(subscriber_id)


@admin.register(Topic)
class TopicAdmin(admin.ModelAdmin):
    list_display = ["name", "field", "description", "categories"]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Its papers stay. Listing the rows that file them under it would take minutes."""
        return [str(topic) for topic in objs], {"topics": len(objs)}, set(), []


@admin.register(Paper)
class PaperAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["key", "title", "listed_on", "upvotes", "comments"]
    list_filter = ["listed_on"]
    search_fields = ["=key", "title"]
    formfield_overrides = {URLField: {"assume_scheme": "https"}}
    ordering = ["-listed_on", "-upvotes"]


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
    list_display = ["name", "succeeded_at", "next_fetch_at", "error"]


@admin.register(FetchProblem)
class FetchProblemAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["seen_at", "source", "message"]
    list_filter = ["source"]
    ordering = ["-seen_at"]
