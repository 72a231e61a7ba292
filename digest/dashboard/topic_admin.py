"""The admin's pages on topics."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import Subscriber, Topic
from accounts.validation import MAX_INTERESTS
from digest.dashboard.action_log import announce
from digest.dashboard.open_forms import ChangesOnlyAdmin
from digest.dashboard.short_transactions import ShortTransactionAdmin
from digest.feedback.preferences import delete_topic
from digest.papers.category_checks import doubts_about_topic
from digest.papers.configured_sources import SOURCES
from digest.papers.models import Filing
from digest.rendering.wording import counted, listed


class TopicForm(forms.ModelForm):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        others = Topic.objects.exclude(pk=self.instance.pk)
        if same := next((other for other in others if other.name.casefold() == name.casefold()), None):
            raise ValidationError(f"There is a topic called “{same.name}” already.")
        return name

    def clean_needs_source(self) -> str:
        typed = self.cleaned_data["needs_source"].lower()
        names = {spelling: name for name, kind in SOURCES.items() for spelling in (name, kind.label.lower())}
        if typed and typed not in names:
            raise ValidationError(f"The sources are {listed(list(SOURCES))}. Give one of them, or leave this empty.")
        return names.get(typed, "")


class TopicAdmin(ChangesOnlyAdmin, ShortTransactionAdmin):
    form = TopicForm
    list_display = ["name", "field", "description", "categories", "needs_source", "lists_papers"]

    @admin.display(boolean=True)
    def lists_papers(self, topic: Topic) -> bool:
        return Filing.objects.filter(topic=topic).exists()

    def save(self, request: HttpRequest, obj: Topic, form: Any, change: bool) -> None:
        obj.save()
        for doubt in doubts_about_topic(obj):
            messages.warning(request, doubt)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Its papers stay. Listing the rows that file them under it would take minutes."""
        lines = [
            f"{topic}, chosen by {counted(Subscriber.objects.filter(topics=topic).count(), 'subscriber')}. "
            f"They keep its name as a typed interest, unless they have {MAX_INTERESTS} already."
            for topic in objs
        ]
        return lines, {"topics": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Topic) -> None:
        if kept := delete_topic(obj):
            announce(request, obj.name, f"“{obj.name}” is now a typed interest of {counted(kept, 'subscriber')}.")

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Topic]) -> None:
        for topic in queryset:
            self.delete_model(request, topic)
