from collections import defaultdict

from django import forms

from accounts import validation
from accounts.models import DIAL_CAVEAT, Subscriber, Topic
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
        label="Your interests, in your own words",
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
    trending_dial = forms.IntegerField(
        label="From “just my interests” to “what everyone is reading”",
        min_value=0,
        max_value=100,
        initial=Choices.trending_dial,
        required=False,
        help_text=DIAL_CAVEAT,
        widget=forms.NumberInput({"type": "range", "step": 10}),
    )
    mutes = forms.CharField(
        label="Never show papers with these words or arXiv categories",
        required=False,
        max_length=5_000,
        widget=forms.TextInput({"placeholder": "survey, cs.CV"}),
    )
    # Hidden from people; only robots fill it in.
    website = forms.CharField(label="Leave this empty", required=False, widget=forms.TextInput({"autocomplete": "off"}))

    def clean_email(self) -> str:
        return validation.clean_address(self.cleaned_data["email"])

    def clean_interests(self) -> list[str]:
        return validation.clean_interests(validation.split_list(self.cleaned_data["interests"]))

    def clean_mutes(self) -> list[str]:
        return validation.clean_mutes(validation.split_list(self.cleaned_data["mutes"]))

    def choices(self) -> Choices:
        given = {name: self.cleaned_data[name] for name in Choices.preferences()}
        return Choices(
            topic_ids=self.cleaned_data["topics"],
            **{name: value for name, value in given.items() if value not in (None, "")},
        )

    def topics_by_field(self) -> dict[str, list[tuple[Topic, bool]]]:
        """Each topic with whether it is ticked."""
        ticked = set(self["topics"].value() or ())
        fields = defaultdict(list)
        for topic in Topic.objects.all():
            fields[topic.field].append((topic, str(topic.pk) in ticked))
        return fields
