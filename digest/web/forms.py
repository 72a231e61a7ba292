from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import groupby
from typing import Any

from django import forms
from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.forms.renderers import Jinja2
from django.http import QueryDict
from django.utils import timezone

from accounts import validation
from accounts.admission import is_at_our_domains, our_domains, require_allowed
from accounts.languages import language_choices
from accounts.models import DIAL_CAVEAT, MAX_PAPERS_A_DIGEST, Subscriber, Topic
from accounts.schedule import WEEKDAYS
from digest.feedback.preferences import preferences_of
from digest.following.never_show import entries_in
from digest.following.not_subjects import may_be_a_person
from digest.following.sheets import Sheet, with_proposed
from digest.following.typed_rows import clean_search
from digest.language_model.asking import is_on
from digest.membership.signup import Choices, describe_domains
from digest.own_papers.typed_authors import profile_site
from digest.own_papers.works import MAX_OWN_PAPERS, TOO_MANY
from digest.papers.catalogue import site_vocabulary
from digest.recommend.readings import site_parser
from digest.sources.orcid import orcid_in
from digest.sources.records import MAX_NAME
from digest.web.input_limits import MAX_ID
from digest.web.own_choice import FORGOTTEN, OwnChoice
from digest.web.sheets import sent_sheet

LONGEST_PAUSE = timedelta(days=730)
ONE_VALUE = ("frequency", "weekday", "hour", "timezone", "trending_dial")
LISTS = ("interests", "topics", "mutes")


def by_field(topics: Iterable[Topic]) -> dict[str, list[Topic]]:
    fields = defaultdict(list)
    for topic in topics:
        fields[topic.field].append(topic)
    return fields


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in validation.time_zones().values()]


def _topics() -> list[tuple[int, str]]:
    return list(Topic.objects.values_list("pk", "name"))


class _Form(forms.Form):
    # Several times as fast as Django's own templates.
    default_renderer = Jinja2()


class AddressForm(_Form):
    email = forms.CharField(
        label="Your email address",
        max_length=validation.MAX_ADDRESS,
        widget=forms.EmailInput({"autocomplete": "email", "placeholder": "you@example.org"}),
    )
    # Hidden from people; only robots fill it in.
    website = forms.CharField(label="Leave this empty", required=False, widget=forms.TextInput({"autocomplete": "off"}))

    def clean_email(self) -> str:
        return validation.clean_address(self.cleaned_data["email"])


class ChoicesForm(_Form):
    interests = forms.CharField(
        label="Your interests, in your own words",
        required=False,
        max_length=validation.MAX_TYPED_INTERESTS,
        widget=forms.Textarea({"rows": 2, "placeholder": "galaxy formation, video generation"}),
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
        widget=forms.NumberInput({"type": "range", "step": 5}),
    )
    mutes = forms.CharField(
        label="Never show papers with these words or arXiv categories",
        required=False,
        max_length=validation.MAX_TYPED_MUTES,
        widget=forms.Textarea({"rows": 2, "placeholder": "survey, cs.CV"}),
    )

    @cached_property
    def sheet(self) -> Sheet | None:
        """The box of interests with its rows. None unless our own form sent it."""
        return sent_sheet(self.data, self.data.get("interests", "")) if isinstance(self.data, QueryDict) else None

    def clean_interests(self) -> list[str]:
        if self.sheet is None:
            return validation.clean_interests(self._phrases("interests", lambda box: site_parser().interests_in(box)))
        if self.sheet.problem:
            raise ValidationError(self.sheet.problem)
        return validation.clean_interests(self.sheet.texts)

    def clean_mutes(self) -> list[str]:
        return validation.clean_mutes(self._phrases("mutes", entries_in))

    def choices(self) -> Choices:
        return Choices(topic_ids=self.cleaned_data["topics"], **self.given(Choices.preferences()))

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data[name] not in (None, "")}

    def ticked(self) -> set[str]:
        return set(map(str, self["topics"].value() or ()))

    def _phrases(self, name: str, split: Callable[[str], list[str]]) -> list[str]:
        """Split a field's text into phrases. A line that the reader already had stays whole, commas and all."""
        held = self.initial.get(name, "").splitlines()
        phrases: list[str] = []
        for is_held, run in groupby(self.cleaned_data[name].splitlines(), held.__contains__):
            lines = list(run)
            phrases += lines if is_held else split("\n".join(lines))
        return phrases


class PreviewForm(ChoicesForm):
    """The choices of someone who signs up, with the papers that they have ticked as their own."""

    def __init__(self, *arguments: Any, own: OwnChoice | None = None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.own = own or OwnChoice()

    @cached_property
    def sheet(self) -> Sheet | None:
        sheet = super().sheet
        return sheet if sheet is None or self.own.subjects is None else with_proposed(sheet, self.own.subjects)

    @property
    def profile_rows(self) -> list[str]:
        """The rows that are an ORCID or a profile's link. They lead to papers, and are never taken for subjects."""
        return [text for text in (self.sheet.texts if self.sheet else ()) if orcid_in(text) or profile_site(text)]

    def clean_interests(self) -> list[str]:
        return [text for text in super().clean_interests() if text not in self.profile_rows]

    def clean(self) -> None:
        if self.own.is_forgotten and self.own.ticked:
            raise ValidationError(FORGOTTEN)
        if len(self.own.works) > MAX_OWN_PAPERS:
            raise ValidationError(TOO_MANY)


class SignUpForm(AddressForm, PreviewForm):
    # From the search page.
    author = forms.CharField(required=False, max_length=MAX_NAME, widget=forms.HiddenInput)
    author_of = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID, widget=forms.HiddenInput)
    exact_words = forms.CharField(required=False, widget=forms.HiddenInput)
    only_adds = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *arguments: Any, **options: Any) -> None:
        if data is not None:
            # The search page's short form comes back as the whole one, which must show the defaults.
            data = data.copy()
            for name in ONE_VALUE:
                data.setdefault(name, str(getattr(Choices, name)))
        super().__init__(data, *arguments, **options)
        self.fields["email"].help_text = describe_domains()

    def clean_email(self) -> str:
        address = super().clean_email()
        if not settings.PRIVATE_SITE:
            return require_allowed(address)
        # Anyone can see this answer, so it goes by the domain alone. `sign_up` asks the list, and keeps quiet.
        if not is_at_our_domains(address):
            how = f"Use an address at {our_domains()}." if settings.SIGNUP_DOMAINS else "This site is by invitation."
            raise ValidationError(f"{how} If you are a reader or have been invited, sign in instead.")
        return address

    def clean(self) -> None:
        super().clean()
        if self.profile_rows and self.sheet and self.sheet.is_seen:
            raise ValidationError("An ORCID or a profile is no subject. Use the button in its row, or remove the row.")
        if self.own.awaits_ticks and self.sheet and self.sheet.is_seen:
            raise ValidationError("Tick the papers that are yours, or press “Go on without these”.")

    def name_to_ask_about(self) -> str:
        """A row that may be a name, and would be followed as a subject; empty once that has been pointed out."""
        if not self.sheet or self.own.key or "knows_of_name" in self.data:
            return ""
        return next((text for text in self.sheet.texts if may_be_a_person(text, site_vocabulary())), "")

    def clean_exact_words(self) -> str:
        return clean_search(text) if (text := self.cleaned_data["exact_words"]) else ""

    def choices(self) -> Choices:
        own_papers = list(map(asdict, self.own.works))
        return replace(super().choices(), own_papers=own_papers, **self.given(["author", "author_of", "exact_words"]))


class SettingsForm(ChoicesForm):
    name = forms.CharField(
        label="Your name",
        required=False,
        max_length=validation.MAX_NAME,
        help_text="The members of your labs see it in place of your address.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    papers_per_digest = forms.IntegerField(
        label="Papers a digest", min_value=1, max_value=MAX_PAPERS_A_DIGEST, required=False
    )
    is_compact = forms.BooleanField(
        label="Compact digest: only a title and one sentence for each paper", required=False
    )
    line_language = forms.ChoiceField(
        label="A line on each pick, in your language",
        required=False,
        choices=[("", "No line"), *language_choices()],
        help_text="A language model writes it from the abstract, and can be wrong. The first ones take a few minutes.",
    )
    # The values that the page began with, signed.
    was = forms.CharField(required=False, widget=forms.HiddenInput)
    preferences = [*Choices.preferences(), "papers_per_digest", "is_compact"]

    def __init__(self, reader: Subscriber, data: Any = None) -> None:
        held = preferences_of(reader, [*self.preferences, "topics", "name", "line_language"])
        lines = {name: "\n".join(held[name]) for name in ("interests", "mutes")}
        super().__init__(data, initial=held | lines | {"was": signing.dumps(held, salt=__name__)})
        self.fields["interests"].widget.attrs["rows"] = max(3, len(reader.interests) + 1)

    def clean_was(self) -> Any:
        try:
            return signing.loads(self.cleaned_data["was"], salt=__name__)
        except signing.BadSignature:
            return None

    def clean(self) -> None:
        """Refuse a field that needs a value and was sent empty. A field that is left out keeps its value."""
        for name in (*ONE_VALUE, "papers_per_digest"):
            if name in self.data and not self.data[name].strip() and not self.has_error(name):
                self.add_error(name, "This cannot be empty.")

    def wanted(self) -> dict[str, Any]:
        wanted = self.given(name for name in [*self.preferences, "topics"] if self.has_lists or name not in LISTS)
        may_be_empty = (name for name in ("name", "line_language") if name in self.data)
        return wanted | {name: validation.clean_line(self.cleaned_data[name]) for name in may_be_empty}

    @property
    def offers_lines(self) -> bool:
        return is_on()

    @property
    def has_lists(self) -> bool:
        """Whether the form was sent with any of the reader's lists.

        The page leaves the lists to Following, but a program or an old tab may still send them whole.
        """
        return any(name in self.data for name in LISTS)


class PauseForm(_Form):
    until = forms.DateField(label="Start again on", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def __init__(self, reader: Subscriber, data: Any = None) -> None:
        self.today = timezone.localdate(timezone=reader.schedule.zone)
        super().__init__(data, initial={"until": self.today + timedelta(weeks=4)})
        # Only as a date input sends it, since 01/02/2027 is two dates.
        self.fields["until"].input_formats = ["%Y-%m-%d"]  # type: ignore[attr-defined]

    def clean_until(self) -> date:
        until: date = self.cleaned_data["until"]
        if not self.today < until <= self.today + LONGEST_PAUSE:
            raise ValidationError("Choose a day after today, and within two years.")
        return until
