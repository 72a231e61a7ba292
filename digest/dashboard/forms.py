from typing import Any

from django import forms

from accounts.models import DIAL_CAVEAT, Subscriber
from accounts.validation import clean_interests, clean_mutes, clean_timezone
from digest.editions.follows import prepare_follow
from digest.editions.models import Follow


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4, "cols": 60})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class SubscriberForm(forms.ModelForm):
    interests = LinesField(required=False, help_text="One a line.")
    mutes = LinesField(required=False, help_text="Words, or categories such as cs.CV, that never appear. One a line.")

    class Meta:
        model = Subscriber
        fields = [
            *("name", "interests", "topics", "mutes", "trending_dial", "papers_per_digest"),
            *("frequency", "weekday", "hour", "timezone"),
        ]
        help_texts = {"trending_dial": f"The share of a digest, 0 to 100, for what everyone is reading. {DIAL_CAVEAT}"}

    def clean_interests(self) -> list[str]:
        return clean_interests(self.cleaned_data["interests"])

    def clean_mutes(self) -> list[str]:
        return clean_mutes(self.cleaned_data["mutes"])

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
