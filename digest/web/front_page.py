"""Daily Papers, with the sign-up form."""

from datetime import date

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from digest.membership.signup import TooManySignUpsError, sign_up
from digest.papers.text import summarise
from digest.web.forms import SignUpForm
from digest.web.listing import catalogue_notices, list_day
from digest.web.pages import notice


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return _front_page(request, SignUpForm())


def subscribe(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("home")
    form = SignUpForm(request.POST)
    if not form.is_valid():
        return _front_page(request, form, status=400)
    try:
        if not form.cleaned_data["website"]:
            sign_up(form.cleaned_data["email"], form.choices())
    except TooManySignUpsError:
        form.add_error(None, "Too many people are signing up just now. Please try again in an hour.")
        return _front_page(request, form, status=429)
    return redirect("check-your-inbox")


@require_safe
def check_your_inbox(request: HttpRequest) -> HttpResponse:
    return notice(
        request, "Check your inbox", "We are sending you a link. Confirm there, and your first digest follows."
    )


def _front_page(request: HttpRequest, form: SignUpForm, status: int = 200) -> HttpResponse:
    try:
        day = date.fromisoformat(request.GET["date"]) if request.GET.get("date") else None
    except ValueError:
        raise Http404 from None
    listing = list_day(day, request.GET.get("page"))
    context = {"form": form, "listing": listing, "notices": catalogue_notices(listing), "summarise": summarise}
    return render(request, "web/home.html", context, status=status, using="jinja2")
