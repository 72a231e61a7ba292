"""Where the links in a confirmation and a digest lead.

Scanners open every link, so GET only shows a button. The token is the credential, and a mailbox provider's POST has no
cookie, so these views need no CSRF check.
"""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from accounts import states
from accounts.models import Subscriber, Topic
from accounts.tokens import Purpose, make_token, read_token
from digest.editions.archive import picks_of
from digest.editions.follow_ups import updates_in
from digest.editions.links import find_edition, find_pick, vote_path
from digest.editions.sections import overview_of, sections_of
from digest.feedback.followed_authors import follow_if_possible
from digest.feedback.votes import UNDO, cast_vote, is_like, votes_on
from digest.membership import confirming
from digest.membership.models import Confirmation
from digest.membership.signup import Choices
from digest.outbox.models import Delivery
from digest.web.pages import notice, page
from digest.web.reader_cookie import reader_of, signed_in


@csrf_exempt
@never_cache
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    if read_token(Purpose.CONFIRM, token) is None:
        raise Http404
    # None once it has been purged.
    confirmation = confirming.find_confirmation(token)
    is_first = confirmation is not None and request.method == "POST" and confirming.confirm(confirmation)
    if confirmation is None or confirming.has_lapsed(confirmation):
        return notice(request, "This link has expired", "Sign up again to get a new one.", status=410)
    if confirmation.used_at and not is_first:
        # The mail may be in other hands by now, so it shows nothing of the account.
        return notice(request, "You are subscribed", "Your choices are on your page.")
    reader, topics = confirming.as_confirmed(confirmation)
    asked = Choices(**confirmation.choices)
    if is_first and asked.author_of:
        follow_if_possible(reader.pk, asked.author_of, asked.author)
    summary = _describe(reader, topics, asked.author)
    if not is_first:
        return notice(request, _question(confirmation, reader), summary, button="Confirm")
    welcome = ["Your first digest follows as soon as this week's papers are ready."] if reader.welcome_due_at else []
    if not _may_sign_in(request, confirmation):
        return notice(request, "You are subscribed", summary, *welcome)
    return signed_in(page(request, "subscribed", reader=reader, paragraphs=[summary, *welcome]), reader)


@csrf_exempt
@never_cache
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    subscriber_id = read_token(Purpose.UNSUBSCRIBE, token)
    if subscriber_id is None:
        raise Http404
    if request.method != "POST":
        instead = "To pause them or get fewer instead, go to your page."
        return notice(request, "Unsubscribe?", f"You will get no more digests. {instead}", button="Unsubscribe")
    states.unsubscribe(subscriber_id)
    return notice(request, "You are unsubscribed", "You will get no more digests. You can sign up again at any time.")


@csrf_exempt
@never_cache
def vote(request: HttpRequest, token: str, position: str, choice: str) -> HttpResponse:
    pick = find_pick(token, int(position))
    if pick is None:
        raise Http404
    try:
        liked = is_like(choice)
    except ValidationError as error:
        raise Http404 from error
    owner = pick.edition.subscriber_id
    visitor = reader_of(request)
    is_owner = visitor is not None and visitor.pk == owner
    if request.method == "POST":
        state = "undone" if "undo" in request.POST else "noted"
        cast_vote(owner, pick.paper, UNDO if state == "undone" else choice)
    elif is_owner:
        state = "noted" if votes_on(owner, [pick.paper]).get(pick.paper_id) == liked else "sending"
    else:
        state = "asking"
    return page(request, "vote", paper=pick.paper, choice=choice, state=state, is_owner=is_owner)


@require_safe
@never_cache
def web_copy(request: HttpRequest, token: str) -> HttpResponse:
    """It holds what the mail holds, and nothing more of the account."""
    edition = find_edition(token)
    visitor = reader_of(request)
    if edition is None:
        raise Http404
    picks = picks_of(edition)
    sections = sections_of(picks, edition.match_counts, token)
    vote_token = make_token(Purpose.VOTE, edition.pk)
    return page(
        request,
        "edition",
        day=edition.created_at.astimezone(edition.subscriber.schedule.zone).date(),
        picks=picks,
        note=edition.note,
        updates=updates_in([edition])[edition.pk],
        sections=sections,
        overview=overview_of(edition, edition.subscriber, sections, token),
        vote_link=lambda pick, choice: vote_path(vote_token, pick, choice),
        votes=votes_on(visitor.pk, [pick.paper for pick in picks]) if visitor else {},
    )


def _describe(reader: Subscriber, topics: list[Topic], author: str) -> str:
    interests = [topic.name for topic in topics] + reader.interests
    kinds = [f"on {'; '.join(interests)}"] if interests else []
    if author:
        kinds.append(f"by {author}")
    subject = f"New papers {' and '.join(kinds)}" if kinds else "Trending papers"
    muted = f" Muted: {'; '.join(reader.mutes)}." if reader.mutes else ""
    return f"{subject}, sent to {reader.email} {reader.schedule}.{muted}"


def _question(confirmation: Confirmation, reader: Subscriber) -> str:
    if reader.state != reader.State.ACTIVE:
        return "Confirm your subscription"
    return "Add to your interests?" if confirmation.only_adds else "Replace your current choices?"


def _may_sign_in(request: HttpRequest, confirmation: Confirmation) -> bool:
    """Invitations get passed on, and another site's form must not sign a browser in to its author's account."""
    ours = None, settings.SITE_URL, f"{request.scheme}://{request.get_host()}"
    return confirmation.delivery.kind == Delivery.Kind.CONFIRMATION and request.headers.get("Origin") in ours
