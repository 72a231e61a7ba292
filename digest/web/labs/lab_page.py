"""A lab's page: its shared papers, its shortlist, and their BibTeX. Only its members get further than the address."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from accounts.validation import clean_line
from digest.editions.known_papers import known_to
from digest.editions.links import find_pick
from digest.labs import sharing
from digest.labs.members import start_lab
from digest.labs.models import MAX_LAB_NAME, Member, Share
from digest.labs.shortlist import UnseenPlanError, coming_entries, past_entries, today_for
from digest.library.citations import cite_paper
from digest.papers.catalogue import papers_in_order
from digest.papers.identity import keys_meant, paper_named, paper_numbered
from digest.papers.looking_up import NoPaperError
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.references.bibtex_export import to_bibtex
from digest.web.any_paper import paper_asked_for
from digest.web.edition_page import missing_edition
from digest.web.limits import require_allowance
from digest.web.pages import download, page, showing_refusal, wanted_page
from digest.web.reader_cookie import for_reader, reader_of
from digest.web.redirects import go_back, posted_from
from digest.web.voting import paper_or_404, votes_of

# The rest of the past and discussed papers have a page of their own.
PAST_SHOWN = 2


def member_of(reader: Subscriber, lab_id: int) -> Member:
    return get_object_or_404(Member.objects.select_related("lab", "subscriber"), subscriber=reader, lab=lab_id)


@for_reader
def labs(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    own = [member.lab for member in Member.objects.filter(subscriber=reader).select_related("lab").order_by("pk")]
    error = ""
    if request.method == "POST":
        try:
            return redirect("lab-people", start_lab(reader, request.POST.get("name", "")).lab_id)
        except ValidationError as problem:
            error = problem.messages[0]
    elif len(own) == 1 and "all" not in request.GET:
        return redirect("lab", own[0].pk)
    return page(request, "labs/labs", 400 if error else 200, labs=own, error=error, longest=MAX_LAB_NAME)


@require_safe
@for_reader
def show(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    asked = clean_line(request.GET.get("q", ""))
    missing = ""
    if asked:
        try:
            return redirect("share", _paper_to_share(request, asked).pk)
        except NoPaperError as error:
            missing = str(error)
    shortlist = set(sharing.shortlisted_ids(member.lab))
    found = wanted_page(request, [pk for pk in sharing.shared_paper_ids(member.lab) if pk not in shortlist])
    today = today_for(reader.schedule)
    over = past_entries(member.lab, today)
    coming = [] if found.has_previous() else list(coming_entries(member.lab, today))
    latest = [] if found.has_previous() else list(over[:PAST_SHOWN])
    papers = papers_in_order(list(found))
    return page(
        request,
        "labs/lab",
        by_day=[(day, list(entries)) for day, entries in groupby(coming, key=lambda entry: entry.meets_on)],
        past=latest,
        past_count=over.count(),
        papers=papers,
        found=found,
        asked=asked,
        missing=missing,
        **_for_cards(request, member, [*(entry.paper for entry in coming + latest), *papers]),
    )


@require_safe
@for_reader
def past(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    found = wanted_page(request, past_entries(member.lab, today_for(reader.schedule)))
    return page(request, "labs/past", found=found, **_for_cards(request, member, [entry.paper for entry in found]))


def _for_cards(request: HttpRequest, member: Member, papers: Sequence[Paper]) -> dict[str, Any]:
    shares = defaultdict(list)
    for share in sharing.shares_of(member.lab).filter(paper__in=papers).reverse():
        shares[share.paper_id].append(share)
    today = today_for(member.subscriber.schedule)
    return {"member": member, "lab": member.lab, "today": today, "shares": shares, "votes": votes_of(request, papers)}


def _paper_to_share(request: HttpRequest, text: str) -> Paper:
    if paper := paper_named(text, shown_papers(), known_to(reader_of(request))):
        return paper
    if not keys_meant(text):
        raise NoPaperError("No paper here has that title. Give its link, DOI, arXiv id or PubMed id.")
    return paper_asked_for(request, text)


@posted_from("my-labs")
@for_reader
def mark(request: HttpRequest, reader: Subscriber, lab_id: int, paper_id: int) -> HttpResponse:
    member = member_of(reader, lab_id)
    if paper := paper_numbered(paper_id):
        paper_id = paper.pk
    with showing_refusal(request):
        if "unshare" in request.POST:
            member.shares.filter(paper=paper_id).delete()
            messages.success(request, "Your share is taken back.")
        else:
            try:
                sharing.set_shortlisted(member.lab, paper_id, request.POST.get("shortlist") == "1")
            except UnseenPlanError:
                return redirect("lab-take-off", lab_id, paper_id)
    return go_back(request)


@require_safe
@for_reader
def bibtex(request: HttpRequest, reader: Subscriber, lab_id: int) -> HttpResponse:
    lab = member_of(reader, lab_id).lab
    require_allowance(request, "export")
    ids = sharing.shortlisted_ids(lab) if "shortlist" in request.GET else sharing.listed_paper_ids(lab)
    return download("lab.bib", "application/x-bibtex", to_bibtex(map(cite_paper, papers_in_order(ids))))


@for_reader
def share(request: HttpRequest, reader: Subscriber, paper_id: int) -> HttpResponse:
    paper = paper_or_404(paper_id)
    own = list(Member.objects.filter(subscriber=reader).select_related("lab").order_by("pk"))
    if not own:
        return redirect("my-labs")
    standing = dict(Share.objects.filter(member__in=own, paper=paper).values_list("member", "comment"))
    member = next((one for one in own if str(one.lab_id) == request.POST.get("lab")), None)
    error = ""
    if request.method == "POST":
        if member is None:
            raise Http404
        try:
            form = request.POST
            shared = sharing.share(member, paper, form.get("comment", ""), form.get("was", ""), "was_shared" in form)
            comment = f"the comment “{shared.comment}”" if shared.comment else "no comment"
            unless = "" if shared.comment else ", unless they have had it"
            how = f"with {comment}" if member.pk in standing else f"and will be in the others' next digests{unless}"
            is_reworded = standing.get(member.pk, shared.comment) != shared.comment
            caution = " Members who have had this share in a digest are not mailed it again." if is_reworded else ""
            messages.success(request, f"It is shared, {how}.{caution}")
            return redirect("lab", member.lab_id)
        except ValidationError as problem:
            error = problem.messages[0]
    context = {"paper": paper, "members": own, "standing": standing, "refused": member, "error": error}
    return page(request, "labs/share", 400 if error else 200, longest=sharing.MAX_COMMENT, **context)


@require_safe
def share_from_mail(request: HttpRequest, token: str, position: str) -> HttpResponse:
    """Lead from a digest's link to the page that shares its paper. That takes signing in, as digests get forwarded."""
    pick = find_pick(token, int(position))
    return redirect("share", pick.paper_id) if pick else missing_edition(request, token)
