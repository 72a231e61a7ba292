"""Where the links in our mail lead.

Scanners open every link, so GET only shows a button. The token is the credential, and a mailbox provider's POST has no
cookie, so these views need no CSRF check.
"""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts import states
from accounts.tokens import Purpose, read_token
from digest.editions.votes import find_pick, record_vote
from digest.membership import confirming
from digest.web.pages import notice


@csrf_exempt
@never_cache
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    confirmation = confirming.find_confirmation(token)
    if confirmation is None:
        raise Http404
    if request.method == "POST":
        confirming.confirm(confirmation)
    if confirming.has_lapsed(confirmation):
        return notice(request, "This link has expired", "Sign up again to get a new one.", status=410)
    reader, topics = confirming.as_confirmed(confirmation)
    interests = [topic.name for topic in topics] + reader.interests
    subject = f"New papers on {'; '.join(interests)}" if interests else "Trending papers"
    summary = f"{subject}, sent to {reader.email} {reader.schedule}."
    summary += f" Muted: {'; '.join(reader.mutes)}." if reader.mutes else ""
    if confirmation.used_at:
        welcome = (
            ["Your first digest follows as soon as this week's papers are ready."] if reader.welcome_due_at else []
        )
        return notice(request, "You are subscribed", summary, *welcome)
    if reader.state == reader.State.ACTIVE:
        return notice(request, "Replace your current choices?", summary, button="Confirm")
    return notice(request, "Confirm your subscription", summary, button="Confirm")


@csrf_exempt
@never_cache
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    subscriber_id = read_token(Purpose.UNSUBSCRIBE, token)
    if subscriber_id is None:
        raise Http404
    if request.method != "POST":
        return notice(request, "Unsubscribe?", "You will get no more digests.", button="Unsubscribe")
    states.unsubscribe(subscriber_id)
    return notice(request, "You are unsubscribed", "You will get no more digests. You can sign up again at any time.")


@csrf_exempt
@never_cache
def vote(request: HttpRequest, token: str, position: str, choice: str) -> HttpResponse:
    pick = find_pick(token, int(position))
    if pick is None or choice not in ("more", "less"):
        raise Http404
    if request.method != "POST":
        wish = f"{choice.capitalize()} like this"
        return notice(request, f"{wish}?", pick.paper.title, button=wish)
    record_vote(pick.edition.subscriber_id, pick.paper, liked=choice == "more")
    amount = "more" if choice == "more" else "fewer"
    return notice(request, "Noted", f"Your next digests will have {amount} papers like “{pick.paper.title}”.")
