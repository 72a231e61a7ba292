from collections import defaultdict
from typing import Any

from django import forms

from accounts import validation
from accounts.models import Subscriber, Topic
from accounts.schedule import WEEKDAYS
from digest.membership.signup import Choices


def _zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in validation.time_zones().values()]


def _topics() -> list[tuple[int, str]]:
    return list(Topic.objects.values_list("pk", "name"))


class SignUpForm(forms.Form):
    email = forms.CharField(
        label="Your email address",
        max_length=validation.MAX_ADDRESS,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )
    interests = forms.CharField(
        label="Your interests, in your own words (one a line)",
        required=False,
        max_length=validation.MAX_INTERESTS * (validation.MAX_INTEREST_LENGTH + 2),
        widget=forms.Textarea({"rows": 2, "placeholder": "galaxy formation\nvideo generation"}),
    )
    topics = forms.TypedMultipleChoiceField(choices=_topics, coerce=int, required=False)
    frequency = forms.ChoiceField(label="How often", choices=Subscriber.Frequency.choices, required=False)
    weekday = forms.TypedChoiceField(
        label="Day, if weekly", choices=list(enumerate(WEEKDAYS)), coerce=int, required=False, empty_value=None
    )
    hour = forms.TypedChoiceField(
        choices=[(hour, f"{hour:02}:00") for hour in range(24)],
        coerce=int,
        initial=Choices.hour,
        required=False,
        empty_value=None,
    )
    timezone = forms.ChoiceField(label="Time zone", choices=_zones, initial=Choices.timezone, required=False)
    # Hidden from people; only robots fill it in.
    website = forms.CharField(label="Leave this empty", required=False, widget=forms.TextInput({"autocomplete": "off"}))

    def clean_email(self) -> str:
        return validation.clean_address(self.cleaned_data["email"])

    def clean_interests(self) -> list[str]:
        return validation.clean_interests(self.cleaned_data["interests"].replace(";", "\n").splitlines())

    def choices(self) -> Choices:
        given: dict[str, Any] = {name: self.cleaned_data[name] for name in ("frequency", "weekday", "hour", "timezone")}
        return Choices(
            topic_ids=self.cleaned_data["topics"],
            interests=self.cleaned_data["interests"],
            **{name: value for name, value in given.items() if value not in (None, "")},
        )

    def topics_by_field(self) -> dict[str, list[tuple[Topic, bool]]]:
        """Each topic with whether it is ticked."""
        ticked = set(self["topics"].value() or ())
        fields = defaultdict(list)
        for topic in Topic.objects.all():
            fields[topic.field].append((topic, str(topic.pk) in ticked))
        return fields
