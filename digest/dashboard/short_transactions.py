"""Django's admin opens a transaction before it reads a form, which on SQLite stops all other writing meanwhile."""

from contextlib import ExitStack
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest


class ShortTransactionAdmin(admin.ModelAdmin):
    """An admin whose transaction begins once the form is found valid. A subclass overrides `save`, not `save_model`."""

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> Any:
        with ExitStack() as until_answered:
            vars(request)["until_answered"] = until_answered
            return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        vars(request)["until_answered"].enter_context(transaction.atomic())
        self.save(request, obj, form, change)

    def save(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
