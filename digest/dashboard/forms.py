from typing import Any

from django import forms

from accounts.models import Subscriber
from accounts.validation import clean_interests, clean_timezone
from digest.editions.follows import prepare_follow
from digest.editions.models import Follow


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4, "cols": 60})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return clean_interests((value or "").splitlines())


class SubscriberForm(forms.ModelForm):
    interests = LinesField(required=False, help_text="One a line.")
    mutes = LinesField(required=False, help_text="Words, or categories such as cs.CV, that never appear. One a line.")

    class Meta:
        model = Subscriber
        fields = [
            *("name", "interests", "topics", "mutes", "trending_dial", "papers_per_digest"),
            *("frequency", "weekday", "hour", "timezone"),
        ]

    def clean_timezone(self) -> str:
        return clean_timezone(self.cleaned_data["timezone"])


class FollowForm(forms.ModelForm):
    class Meta:
        model = Follow
        fields = ["name", "paper"]
        help_texts = {"paper": "One of their papers, which tells them from their namesakes."}

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.instance.name = self.cleaned_data["name"]
            prepare_follow(self.instance, self.cleaned_data["paper"])
            self.cleaned_data["name"] = self.instance.name
        return self.cleaned_data
