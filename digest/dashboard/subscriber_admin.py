"""The admin's pages on subscribers."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from accounts.models import DIAL_CAVEAT, Subscriber
from accounts.validation import clean_interests, clean_mutes, clean_timezone
from digest.dashboard import subscriber_actions
from digest.dashboard.action_log import record
from digest.dashboard.open_forms import ChangesOnlyAdmin, ChangesOnlyForm, LinesField
from digest.dashboard.pages import SearchedAdmin, ask_first, mail_page
from digest.dashboard.short_transactions import ShortTransactionAdmin
from digest.editions.operator_previews import next_contents, write_draft
from digest.feedback.followed_authors import MAX_FOLLOWS, prepare_follow
from digest.feedback.models import Follow, Vote
from digest.feedback.preferences import change_preferences
from digest.membership.by_the_operator import delete_all
from digest.outbox.models import Report
from digest.plumbing import setbacks
from digest.rendering.wording import counted

LATEST = 25


class SubscriberForm(forms.ModelForm):
    interests = LinesField(required=False, help_text="One a line.")
    mutes = LinesField(required=False, help_text="Words, or categories such as cs.CV, that never appear. One a line.")

    class Meta:
        model = Subscriber
        fields = [
            *("name", "interests", "topics", "mutes", "trending_dial", "papers_per_digest", "is_compact"),
            *("line_language", "frequency", "weekday", "hour", "timezone"),
        ]
        help_texts = {"trending_dial": f"The share of a digest, 0 to 100, for what everyone is reading. {DIAL_CAVEAT}"}

    def clean_interests(self) -> list[str]:
        return clean_interests(self.cleaned_data["interests"])

    def clean_mutes(self) -> list[str]:
        return clean_mutes(self.cleaned_data["mutes"])

    def clean_timezone(self) -> str:
        return clean_timezone(self.cleaned_data["timezone"])


class FollowForm(ChangesOnlyForm):
    name = forms.CharField(max_length=500)

    class Meta:
        model = Follow
        fields = ["name", "paper"]
        help_texts = {"paper": "One of their papers, which tells them from their namesakes."}

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return self.instance.name if field_name == "name" else super().get_initial_for_field(field, field_name)

    def clean(self) -> dict[str, Any]:
        # A reader may follow everyone of a name, and such a row has no paper.
        if self.has_changed() and not self.errors:
            if not self.cleaned_data["paper"]:
                raise ValidationError("Give one of the author's papers too.")
            self.instance.name = self.cleaned_data["name"]
            prepare_follow(self.instance, self.cleaned_data["paper"])
        return self.cleaned_data


class FollowFormSet(forms.BaseInlineFormSet):
    @classmethod
    def get_default_prefix(cls) -> str:
        return "follows"


class FollowInline(admin.TabularInline):
    model = Follow
    form = FollowForm
    formset = FollowFormSet
    raw_id_fields = ["paper"]
    extra = 0
    max_num = MAX_FOLLOWS
    verbose_name = "followed author"

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        """Django would build a thousand forms more for a request that claims to have them."""
        return super().get_formset(request, obj, absolute_max=MAX_FOLLOWS, **kwargs)


class SubscriberAdmin(ChangesOnlyAdmin, SearchedAdmin, ShortTransactionAdmin):
    form = SubscriberForm
    change_form_template = "admin/subscriber.html"
    change_list_template = "admin/subscribers.html"
    list_display = ["email", "state", "frequency", "confirmed_at", "left_at", "next_due_at"]
    list_filter = ["state", "frequency", "left_at"]
    search_fields = ["email", "name"]
    filter_horizontal = ["topics"]
    readonly_fields = [
        *("state", "created_at", "consent", "confirmed_at", "left_at"),
        *("resumes_at", "next_due_at", "last_served_at"),
    ]
    fieldsets = [
        ("Consent", {"fields": [("state", "consent"), ("created_at", "confirmed_at", "left_at")]}),
        ("Interests", {"fields": ["name", "interests", "topics", "mutes", "trending_dial"]}),
        ("Digest", {"fields": ["papers_per_digest", "is_compact", "line_language"]}),
        (
            "Schedule",
            {"fields": [("frequency", "weekday", "hour", "timezone"), ("last_served_at", "next_due_at", "resumes_at")]},
        ),
    ]
    inlines = [FollowInline]
    actions = [
        subscriber_actions.UNSUBSCRIBE.offered_as("unsubscribe", "Unsubscribe the selected subscribers"),
        subscriber_actions.RESTORE.offered_as("restore", "Undo unsubscribing by staff"),
        subscriber_actions.UNDO_BOUNCE.offered_as("undo_bounce", "Undo the bounce"),
        subscriber_actions.END_PAUSE.offered_as("end_pause", "End the pause"),
        subscriber_actions.INVITE.offered_as("invite", "Invite the selected pending people"),
        subscriber_actions.CONFIRM.offered_as("confirm", "Subscribe the selected pending people, who have agreed"),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Consent comes through the form or an import."""
        return False

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        reader = context["original"]
        editions = reader.editions.select_related("delivery").annotate(size=Count("picks"))
        context["editions"] = editions.order_by("-sequence")[:LATEST]
        context["deliveries"] = reader.deliveries.order_by("-pk")[:LATEST]
        context["reports"] = Report.objects.filter(delivery__subscriber=reader, delivery__address="").order_by("-pk")
        votes = dict(Vote.objects.filter(subscriber=reader).values_list("liked").annotate(rows=Count("*")).order_by())
        context["likes"] = votes.get(True, 0)
        context["dislikes"] = votes.get(False, 0)
        return super().render_change_form(request, context, *args, **kwargs)

    def save(self, request: HttpRequest, obj: Subscriber, form: Any, change: bool) -> None:
        wanted = form.cleaned_data | {"topics": [topic.pk for topic in form.cleaned_data["topics"]]}
        change_preferences(obj, {name: wanted[name] for name in form.changed_data})
        # The edit may have repaired whatever their digest failed on.
        setbacks.forget(setbacks.Work.COMPOSING, obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Their votes, editions and deliveries go with them, though those cannot be deleted alone."""
        return [str(reader) for reader in objs], {"subscribers, with their votes and mail": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Subscriber) -> None:
        self.delete_queryset(request, Subscriber.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Subscriber]) -> None:
        record(request, "Subscribers", f"{counted(len(queryset), 'subscriber')} deleted.")
        delete_all(queryset)


@permission_required("accounts.view_subscriber", raise_exception=True)
def preview_digest(request: HttpRequest, subscriber_id: int) -> HttpResponse:
    reader = get_object_or_404(Subscriber, pk=subscriber_id)
    contents = next_contents(reader)
    if not (contents and contents.is_worth_sending):
        cause = (
            "The papers or the model are not ready." if contents is None else "No new paper matches, so none would go."
        )
        return ask_first(request, f"No digest for {reader.email} just now", [cause], "")
    letter = write_draft(reader, contents)
    about = f"What {reader.email} would get if they were due now. Its vote and unsubscribe links act for nobody."
    return mail_page(request, letter.subject, about, letter.html, letter.text)
