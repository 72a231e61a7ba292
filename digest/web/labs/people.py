"""A lab's members and invitations, and the page that an invitation leads to."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts.addresses import read_entries
from accounts.admission import require_allowed
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_revocable_token, read_token
from accounts.validation import clean_address
from digest.labs import members
from digest.labs.models import Lab, Member
from digest.rendering.links import site_link
from digest.rendering.wording import counted
from digest.web.labs.lab_page import member_of
from digest.web.pages import ask_first, notice, page, showing_refusal
from digest.web.reader_cookie import for_reader, reader_of
from digest.web.redirects import posted_from
from digest.web.repeats import once_a_form

MOST_AT_ONCE = 40


@for_reader
def people(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    typed, errors = _invite_all(request, member) if request.method == "POST" else ("", [])
    if request.method == "POST" and not errors:
        return redirect("lab-people", lab_id)
    return page(
        request,
        "labs/people",
        400 if errors else 200,
        lab=member.lab,
        member=member,
        members=member.lab.members.select_related("subscriber").order_by("pk"),
        invitations=members.open_invitations(member.lab).order_by("pk"),
        is_leader=members.is_leader(member),
        feed=site_link("lab-feed", make_revocable_token(Purpose.LAB_FEED, member.pk, member.feed_epoch)),
        typed=typed,
        errors=errors,
    )


@posted_from("my-labs")
@for_reader
def change(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    form = request.POST
    if (invitation := form.get("cancel", "")[:18]).isdecimal():
        members.cancel_invitation(member.lab, int(invitation))
    elif "reset_feed" in form:
        once_a_form(request, lambda: Member.objects.filter(pk=member.pk).update(feed_epoch=F("feed_epoch") + 1))
        messages.success(request, "Your feed of the lab has a new address, and the old one no longer works.")
    elif "name" in form and members.is_leader(member):
        with showing_refusal(request):
            Lab.objects.filter(pk=lab_id).update(name=members.clean_lab_name(form.get("name", "")))
    return redirect("lab-people", lab_id)


@for_reader
def remove(request: HttpRequest, reader: Subscriber, member_id: int) -> HttpResponse:
    """Take a member out of a lab, after asking. A reader may remove themselves, and the lab's leader anyone."""
    gone = Member.objects.filter(pk=member_id, lab__members__subscriber=reader).first()
    if gone is None:
        return redirect("my-labs")
    is_own = gone.subscriber_id == reader.pk
    if not (is_own or members.is_leader(member_of(reader, gone.lab_id))):
        raise Http404
    if request.method != "POST":
        heading = f"Leave {gone.lab.name}?" if is_own else f"Remove {gone.name} from {gone.lab.name}?"
        they = "you" if is_own else "they"
        outcome = [f"The papers and comments that {they} shared are removed from its page. The shortlist stays."]
        if presented := gone.presents.count():
            outcome.append(f"That leaves {counted(presented, 'paper')} on it without a presenter. No date changes.")
        if gone.lab.members.count() == 1:
            outcome = ["You are its last member, so the lab is deleted, with its open invitations."]
        elif invited := members.open_invitations(gone.lab).filter(inviter=gone).order_by("pk"):
            addresses = ", ".join(one.address for one in invited)
            outcome.append(f"The invitations that {they} sent stay open, and any member can withdraw them: {addresses}")
        return ask_first(request, heading, *outcome, button="Leave" if is_own else "Remove", cancel="my-labs")
    members.leave([gone])
    return redirect("my-labs") if is_own else redirect("lab-people", gone.lab_id)


@csrf_exempt
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """The page that accepts an invitation. It adds whoever was invited and signs nobody in, as links get passed on."""
    if read_token(Purpose.LAB_INVITATION, token) is None:
        raise Http404
    reader = reader_of(request)
    joined: list[Member] = []

    def accept() -> bool:
        if invitation := members.find_invitation(token):
            joined.append(members.join(invitation, reader))
        return bool(joined)

    try:
        if request.method == "POST" and once_a_form(request, accept):
            return _after_joining(request, joined[0] if joined else None)
        if invitation := members.find_invitation(token):
            invitee = members.invitee_of(invitation, reader)
            is_newcomer = invitee is None or invitee.state == Subscriber.State.PENDING
            return page(request, "labs/join", invitation=invitation, invitee=invitee, is_newcomer=is_newcomer)
    except ValidationError as error:
        return notice(request, "You have not joined", error.messages[0], status=400)
    where = "If you accepted it, the lab is on your page. If not, ask its members for a new one."
    return notice(request, "This invitation is no longer open", where, status=410)


def _after_joining(request: HttpRequest, member: Member | None) -> HttpResponse:
    """`member` is None for the second tap of a double tap, whose browser may have the first one's message."""
    if member is None:
        if not messages.get_messages(request):
            messages.success(request, "You have joined the lab. It is on the page of the address that was invited.")
        return redirect("my-labs")
    is_here = reader_of(request) == member.subscriber
    how = "" if is_here else f" Sign in as {member.subscriber.email} to see its page."
    messages.success(request, f"You have joined {member.lab.name}.{how}")
    return redirect("lab", member.lab_id) if is_here or not reader_of(request) else redirect("my-account")


def _invite_all(request: HttpRequest, member: Member) -> tuple[str, list[str]]:
    """Invite the typed addresses and say whom. Returns what is left to correct, with a problem for each entry."""
    typed = request.POST.get("addresses", "")
    entries = list(dict.fromkeys(entry.address for entry in read_entries(typed)))
    if not 0 < len(entries) <= MOST_AT_ONCE:
        return typed, [f"Give from 1 to {MOST_AT_ONCE} email addresses."]
    invited = set()
    problems = {}
    for entry in entries:
        try:
            address = require_allowed(clean_address(entry))
            members.invite(member, address)
            invited.add(address)
        except ValidationError as error:
            problems[entry] = f"{entry[:80]} was not invited. {error.messages[0]}"
    if invited:
        unless = "unless they have opted out or had too many from us lately"
        messages.success(request, f"Invited: {', '.join(sorted(invited))}. Each gets one mail, {unless}.")
    return "\n".join(problems), list(problems.values())
