"""A lab's own picks, posted to its chat on its schedule. Like a mail, a post is recorded first and goes once."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.schedule import Schedule
from accounts.validation import clean_interests
from digest.labs.chats import Line, service_of
from digest.labs.models import Lab, Post
from digest.labs.webhooks import hand_over
from digest.outbox.models import NEVER_SENT, WAITING, Delivery
from digest.papers.catalogue import LONGEST_LOOK_BACK, papers_in_order, why_not_ready
from digest.papers.summaries import one_sentence
from digest.papers.text import shorten
from digest.plumbing.locks import lock
from digest.plumbing.sealing import seal, unseal
from digest.recommend import Profile, recommend
from digest.rendering.links import site_link
from digest.rendering.wording import byline
from digest.sources.http import TemporaryError

State = Delivery.State
A_POST = 5
SECONDS_TO_ANSWER = 15
FIRST_RETRY = timedelta(minutes=5)
SHELF_LIFE = timedelta(hours=12)
TITLE_LENGTH = 200
ABOUT_LENGTH = 380


def set_up_chat(lab: Lab, interests: Sequence[str], schedule: Schedule, webhook: str) -> None:
    """An empty `webhook` keeps the one that it has. A new one gets a first post at once. Raises ValidationError."""
    lab.interests = clean_interests(interests)
    is_new = bool(webhook) and webhook != unseal(lab.sealed_webhook)
    if is_new:
        lab.chat_host = service_of(webhook)[1]
        lab.sealed_webhook = seal(webhook)
    if not (lab.interests and lab.sealed_webhook):
        raise ValidationError("Give the lab's interests, and the address of its chat's webhook.")
    if is_new or schedule != lab.schedule or not lab.next_post_at:
        lab.next_post_at = timezone.now() if is_new else schedule.next_due(timezone.now())
    lab.weekday, lab.hour, lab.timezone = schedule.weekday, schedule.hour, schedule.zone.key
    lab.save()


def stop_chat(lab: Lab) -> None:
    Lab.objects.filter(pk=lab.pk).update(sealed_webhook="", chat_host="", next_post_at=None)
    lab.posts.filter(state__in=WAITING).update(state=State.CANCELLED, reply="The chat was disconnected.")


def compose_next_post() -> bool:
    now = timezone.now()
    lab = Lab.objects.filter(next_post_at__lte=now).order_by("next_post_at").first()
    if lab is None or why_not_ready():
        return False
    told = lab.posts.filter(created_at__gt=now - 2 * LONGEST_LOOK_BACK).exclude(state__in=NEVER_SENT)
    without = [pk for ids in told.values_list("paper_ids", flat=True) for pk in ids]
    still_due = Lab.objects.filter(pk=lab.pk, next_post_at=lab.next_post_at)
    try:
        [picks] = recommend([Profile(interests=lab.interests, size=A_POST, without=without)])
    except Exception:  # One lab's fault must not keep the others waiting.
        still_due.update(next_post_at=now + FIRST_RETRY)
        raise
    with transaction.atomic():
        if still_due.update(next_post_at=lab.schedule.next_due(now, now)) and picks:
            Post.objects.create(lab=lab, paper_ids=[one.paper.pk for one in picks])
    return True


def send_next_post() -> bool:
    now = timezone.now()
    unsettled = Post.objects.filter(state__in=(*WAITING, State.SENDING), not_before__lte=now)
    if not unsettled.exists():
        return False
    with lock("chat", wait=False) as taken:
        if not taken:
            return False
        # We hold the lock, so its sender has died.
        unsettled.filter(state=State.SENDING).update(state=State.UNKNOWN, reply="It may or may not have arrived.")
        unsettled.filter(created_at__lt=now - SHELF_LIFE).update(state=State.FAILED)
        if post := unsettled.select_related("lab").order_by("not_before").first():
            _send(post)
    return True


def _send(post: Post) -> None:
    row = Post.objects.filter(pk=post.pk)
    address = unseal(post.lab.sealed_webhook)
    try:
        # Again, since the operator may have taken its host off the list.
        service, _ = service_of(address)
    except ValidationError:
        row.update(state=State.FAILED, reply="The webhook's address can no longer be used. Give it again.")
        return
    if not (lines := _lines(post)):
        row.update(state=State.CANCELLED, reply="Its papers have been withdrawn or hidden.")
        return
    if row.filter(state__in=WAITING).update(state=State.SENDING, attempts=F("attempts") + 1):
        try:
            state, reply = hand_over(service, address, f"New papers for {post.lab.name}", lines, SECONDS_TO_ANSWER)
        except TemporaryError as error:
            state, reply = State.DEFERRED, str(error)
        row.update(state=state, reply=reply, not_before=timezone.now() + FIRST_RETRY * 2 ** min(post.attempts, 6))


def _lines(post: Post) -> list[Line]:
    return [
        Line(
            shorten(paper.title, TITLE_LENGTH),
            paper.url or site_link("paper", paper.key),
            shorten(" · ".join(filter(None, [byline(paper.authors), one_sentence(paper.abstract)])), ABOUT_LENGTH),
        )
        for paper in papers_in_order(post.paper_ids)
        if not paper.is_withdrawn
    ]
