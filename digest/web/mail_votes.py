"""Where a digest's vote and save links lead: into the edition, under a word on what was done.

As with all of `mail_links.py`, GET only shows a button, and the token stands in for a CSRF check. A signed-in browser
acts for its own reader, since digests get forwarded. Any other acts for the one who was sent the digest.
"""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django_htmx.middleware import HtmxDetails

from accounts.admission import is_shut_out
from digest.editions.links import find_pick
from digest.feedback.votes import IS_LIKE, cast_by, press_vote, undo_press, votes_on
from digest.plumbing.quotas import Quota, is_used_up, may_use
from digest.reading_list.saving import save_paper, saved_among, unsave_paper
from digest.told.models import Edition, Pick
from digest.web.edition_page import edition_shown, missing_edition
from digest.web.leaving_out import offer_on_page
from digest.web.pages import notice, page
from digest.web.pressed_buttons import pressed_in, remember, save_button, vote_button, votes_shown
from digest.web.reader_cookie import reader_of
from digest.web.redirects import go_back
from digest.web.refusals import not_admitted

# A link's page posts by itself only the first time, or Back and a reload would cast an undone vote again.
ONE_TAP = Quota("one-tap-vote", 1, timedelta(days=365))


@dataclass(frozen=True)
class Link:
    """One button of one paper in a digest, as a request has reached it."""

    request: HttpRequest
    pick: Pick
    choice: str

    @property
    def edition(self) -> Edition:
        assert self.pick.edition
        return self.pick.edition

    @property
    def acts_for(self) -> int:
        visitor = reader_of(self.request)
        return visitor.pk if visitor else self.pick.reader_id

    @property
    def name(self) -> str:
        return f"{self.acts_for}/{self.pick.pk}/{self.choice}"

    @property
    def posts_by_itself(self) -> bool:
        is_owner = reader_of(self.request) is not None and self.acts_for == self.pick.reader_id
        return is_owner and not self.is_asked_how_it_stands and not is_used_up(ONE_TAP, self.name)

    @property
    def is_asked_how_it_stands(self) -> bool:
        """As after a POST, and unlike when the link is opened from the mail."""
        return self.request.method == "POST" or not {"done", "undone"}.isdisjoint(self.request.GET)

    @cached_property
    def pressed(self) -> list[str]:
        """The buttons that this browser has pressed. One that keeps no cookies is known just after its POST."""
        is_own_press = self.is_asked_how_it_stands and is_used_up(ONE_TAP, self.name)
        return pressed_in(self.request, self.edition) + [self._button] * is_own_press

    @property
    def may_know(self) -> bool:
        return reader_of(self.request) is not None or self._button in self.pressed

    @property
    def _button(self) -> str:
        return save_button(self.pick) if self.choice == "save" else vote_button(self.pick)


@csrf_exempt
@never_cache
def vote(request: HttpRequest, token: str, position: str, choice: str) -> HttpResponse:
    """POST casts or undoes the vote."""
    pick = find_pick(token, int(position))
    if pick is None:
        return missing_edition(request, token)
    if choice not in IS_LIKE:
        raise Http404
    link = Link(request, pick, choice)
    if is_shut_out(link.acts_for):
        return not_admitted(request)
    if request.method != "POST":
        return _vote_page(link)
    if "undo" in request.POST:
        undo_press(cast_by(link.acts_for).filter(paper=pick.paper), choice)
    else:
        press_vote(link.acts_for, pick.paper, choice)
    may_use(ONE_TAP, link.name)
    return _remembered(link, _back_to_the_form(link) or _vote_page(link))


@csrf_exempt
@never_cache
def save(request: HttpRequest, token: str, position: str) -> HttpResponse:
    """POST puts the paper on a reading list, or takes it off unless it has a note."""
    pick = find_pick(token, int(position))
    if pick is None:
        return missing_edition(request, token)
    link = Link(request, pick, "save")
    if is_shut_out(link.acts_for):
        return not_admitted(request)
    if request.method != "POST":
        return _save_page(link)
    try:
        if "unsave" in request.POST:
            unsave_paper(link.acts_for, pick.paper, shown_note="")
        else:
            save_paper(link.acts_for, pick.paper)
    except ValidationError as error:
        if "on_card" in request.POST and HtmxDetails(request):
            return _buttons(link, error.messages[0])
        return notice(
            request,
            "That was not done" if "unsave" in request.POST else "It was not saved",
            error.messages[0],
            status=400,
        )
    may_use(ONE_TAP, link.name)
    return _remembered(link, _back_to_the_form(link) or _save_page(link))


def _vote_page(link: Link) -> HttpResponse:
    request = link.request
    own = votes_on(link.acts_for, [link.pick.paper] if link.may_know else [])
    cast = next((choice for choice, liked in IS_LIKE.items() if own.get(link.pick.paper_id) == liked), "")
    cast = "" if own.only_uploaded else cast
    if link.posts_by_itself:
        state = "sending"
    elif link.may_know and ("undo" in request.POST or "undone" in request.GET) and cast != link.choice:
        state = "undone"
    else:
        # The buttons of the paper's card may have cast the opposite since.
        state = "noted" if cast == link.choice or (cast and link.is_asked_how_it_stands) else "asking"
    offer = offer_on_page(request) if state == "noted" and cast == "less" else None
    voter = reader_of(request) or link.edition.subscriber
    return _landing(link, "vote", state=state, cast=cast, is_uploaded=bool(own.only_uploaded), offer=offer, voter=voter)


def _save_page(link: Link) -> HttpResponse:
    is_saved = bool(link.may_know and saved_among(link.acts_for, [link.pick.paper]))
    return _landing(link, "save", is_saved=is_saved, is_sending=link.posts_by_itself)


def _landing(link: Link, template: str, **answer: Any) -> HttpResponse:
    shown = edition_shown(link.request, link.edition, link.pressed)
    about: dict[str, Any] = {"paper": link.pick.paper, "position": link.pick.position, "choice": link.choice}
    return page(link.request, template, **about, **shown, **answer)


def _back_to_the_form(link: Link) -> HttpResponse | None:
    """The answer to a POST from a card's button, or from a form that says where to go next."""
    request = link.request
    if "on_card" not in request.POST:
        return go_back(request) if "next" in request.POST else None
    return _buttons(link) if HtmxDetails(request) else redirect(f"{request.path}?done#paper-{link.pick.paper_id}")


def _buttons(link: Link, problem: str = "") -> HttpResponse:
    votes = votes_shown(link.request, link.edition, [link.pick], link.pressed)
    path = link.request.path.rpartition("/")[0]
    return page(link.request, "link_buttons", paper=link.pick.paper, path=path, votes=votes, problem=problem)


def _remembered(link: Link, response: HttpResponse) -> HttpResponse:
    if not reader_of(link.request):
        remember(response, link.edition, link.pressed)
    return response
