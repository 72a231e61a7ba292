"""The lab's own interests, and the chat that gets their picks."""

from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import Subscriber
from accounts.schedule import Schedule
from digest.labs.chats import MAX_ADDRESS
from digest.labs.members import is_leader
from digest.labs.models import Lab
from digest.labs.posting import set_up_chat, stop_chat
from digest.web.forms import ChoicesForm
from digest.web.labs.lab_page import member_of
from digest.web.limits import SLOW_DOWN, is_over_limit
from digest.web.pages import page
from digest.web.reader_cookie import for_reader

POSTS_SHOWN = 5


class ChatForm(ChoicesForm):
    # As a password, it is never shown again, even in a refused form.
    webhook = forms.CharField(
        label="The webhook's address",
        required=False,
        max_length=MAX_ADDRESS,
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )

    def __init__(self, lab: Lab, data: object = None) -> None:
        when = {
            "frequency": "daily" if lab.weekday is None else "weekly",
            "weekday": lab.weekday or 0,
            "hour": lab.hour,
        }
        super().__init__(data, initial=when | {"timezone": lab.timezone, "interests": "\n".join(lab.interests)})  # type: ignore[arg-type]
        self.fields["interests"].label = "The lab's interests"

    def schedule(self) -> Schedule:
        when = {**self.initial, **self.given(["frequency", "weekday", "hour", "timezone"])}
        return Schedule(
            None if when["frequency"] == "daily" else when["weekday"], when["hour"], ZoneInfo(when["timezone"])
        )


@sensitive_post_parameters("webhook")
@for_reader
def chat(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    may_change = is_leader(member)
    is_posted = request.method == "POST" and may_change
    if is_posted and "stop" in request.POST:
        stop_chat(member.lab)
        messages.success(request, "The chat is disconnected, and its address erased.")
        return redirect("lab-chat", lab_id)
    form = ChatForm(member.lab, request.POST if is_posted else None)
    if form.is_valid():
        try:
            if is_over_limit(request, "export"):
                raise ValidationError(SLOW_DOWN)
            set_up_chat(member.lab, form.cleaned_data["interests"], form.schedule(), form.cleaned_data["webhook"])
            messages.success(request, "Saved.")
            return redirect("lab-chat", lab_id)
        except ValidationError as error:
            form.add_error("webhook", error)
    lab = Lab.objects.get(pk=lab_id)
    posts = list(lab.posts.order_by("-pk")[:POSTS_SHOWN])
    is_picking = lab.next_post_at is not None and lab.next_post_at <= timezone.now()
    context = {"lab": lab, "form": form, "posts": posts, "may_change": may_change, "is_picking": is_picking}
    return page(request, "labs/chat", 400 if form.errors else 200, **context)
