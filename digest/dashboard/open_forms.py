"""A page that was left open saves only what was changed on it, and so takes back no newer work.

Each page carries the values that it began with, signed, in the field `was`. A request without it sets all it names.
"""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.core import signing
from django.http import HttpRequest

from digest.plumbing.merging import merged


def seal(values: Mapping[str, Any]) -> str:
    return signing.dumps(json.dumps(values, default=str), salt=__name__, compress=True)


def began_with(posted: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(json.loads(signing.loads(posted.get("was", ""), salt=__name__)))
    except signing.BadSignature:
        return {}


def changes_on(posted: Mapping[str, Any], held: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """What to store of a page's `wanted` values, given those that are `held` now. It leaves out what stays the same."""
    began = {**held, **began_with(posted)}
    values = {name: merged(held[name], began[name], wanted[name]) for name in held}
    return {name: value for name, value in values.items() if value != held[name]}


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4, "cols": 60})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (self.prepare_value(value) or "").splitlines() if line.strip()]


class UnrestoredField(forms.BoundField):
    """After Back, a browser would put old typing beside a fresh `was`, where it would count as a change."""

    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> Any:
        return {"autocomplete": "off", **super().build_widget_attrs(attrs, widget)}


class ChangesOnlyForm(forms.ModelForm):
    bound_field_class = UnrestoredField

    def held_values(self) -> dict[str, Any]:
        """The stored values, by the fields' names on the page. A disabled field may hold a password's hash."""
        return {bound.html_name: _held(bound) for bound in self if not bound.field.disabled}

    def full_clean(self) -> None:
        began = began_with(self.data)
        shown = [bound for bound in self if bound.html_name in began]
        # An inline row that has been deleted since stays so.
        if is_gone := bool(shown) and self.instance.pk is None:
            self.empty_permitted = True
        untouched = [one for one in shown if is_gone or not one.field.has_changed(began[one.html_name], one.data)]
        for bound in shown:
            if bound not in untouched and isinstance(bound.field, LinesField | forms.ModelMultipleChoiceField):
                self._merge(bound, began[bound.html_name])
        # Django gives a disabled field its stored value, and counts it as unchanged.
        for bound in untouched:
            bound.field.disabled = True
        vars(self).pop("changed_data", None)  # A formset has asked already.
        self.has_changed()  # The answer is kept.
        super().full_clean()
        for bound in untouched:
            bound.field.disabled = False

    def _merge(self, bound: forms.BoundField, began: list[str]) -> None:
        """Post the stored list, with what was added on the page and without what was removed there."""
        is_text = isinstance(bound.field, LinesField)
        wanted: Any = bound.field.to_python(bound.data) if is_text else bound.data
        entries = merged(_held(bound), began, wanted)
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        data.setlist(bound.html_name, ["\n".join(entries)] if is_text else entries)
        self.data = data


class ChangesOnlyAdmin(admin.ModelAdmin):
    """An admin whose pages carry `was`. The forms of its inlines must be of ChangesOnlyForm."""

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        return type(form.__name__, (ChangesOnlyForm, form), {"Meta": form.Meta})  # type: ignore[attr-defined]

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if request.method == "POST":
            context["was"] = request.POST.get("was", "")
        elif context["original"]:
            rows = [row for inline in context["inline_admin_formsets"] for row in inline.formset.initial_forms]
            held = [form.held_values() for form in (context["adminform"].form, *rows)]
            context["was"] = seal({name: value for values in held for name, value in values.items()})
        return super().render_change_form(request, context, *args, **kwargs)


def _held(bound: forms.BoundField) -> Any:
    """The field's stored value, in a form that JSON keeps and that the field can compare with what is posted."""
    if isinstance(bound.field, forms.ModelMultipleChoiceField):
        return [str(row.pk) for row in bound.initial or ()]
    if isinstance(bound.field.widget, forms.MultiWidget):
        return bound.field.widget.decompress(bound.initial)
    return bound.initial
