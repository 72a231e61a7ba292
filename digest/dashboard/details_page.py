"""The operator's own words and logo: a line for invitations, a contact and the About page."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from accounts.validation import clean_line
from digest.dashboard.action_log import announce
from digest.dashboard.open_forms import began_with, changes_on, seal
from digest.dashboard.pages import admin_page, mail_page
from digest.membership.confirming import write_invitation_letter
from digest.membership.signup import INVITATION_LIFE
from digest.rendering.links import site_link
from digest.site_details.details import MAX_LOGO_BYTES, change_details, current_details, letterhead, logo_from, set_logo
from digest.site_details.models import MAX_ABOUT, MAX_CONTACT, MAX_INVITATION_LINE, Logo

TEXTS = ("invitation_line", "contact", "about")
CHANGED_MEANWHILE = "This has changed since you opened the page. Save again to use yours. It now reads:"

may_write = permission_required("editions.add_note", raise_exception=True)


class LineField(forms.CharField):
    def to_python(self, value: str | None) -> str:
        return clean_line(value or "")


class ProseField(forms.CharField):
    def to_python(self, value: str | None) -> str:
        return "\n".join(map(clean_line, (value or "").splitlines())).strip()


class DetailsForm(forms.Form):
    invitation_line = LineField(
        label="A line for invitations",
        help_text="It opens every invitation. Say who you are and why you write, so that nobody takes it for phishing.",
        max_length=MAX_INVITATION_LINE,
        widget=forms.Textarea({"rows": 3}),
        required=False,
    )
    contact = LineField(
        help_text="A name and an address. It is shown at the foot of pages and mails, also to visitors.",
        max_length=MAX_CONTACT,
        required=False,
    )
    about = ProseField(
        label="The About page",
        help_text="Plain text. Web and mail addresses become links.",
        max_length=MAX_ABOUT,
        widget=forms.Textarea({"rows": 8}),
        required=False,
    )
    logo = forms.FileField(
        help_text="A PNG, JPEG or GIF of up to 1 MB. It is shown 32 pixels high, beside the name.", required=False
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    def clean_logo(self) -> Logo | None:
        return logo_from(file.read(MAX_LOGO_BYTES + 1)) if (file := self.cleaned_data["logo"]) else None


@may_write
def edit(request: HttpRequest) -> HttpResponse:
    details = current_details()
    held = {name: getattr(details, name) for name in TEXTS}
    form = DetailsForm(request.POST, request.FILES) if request.method == "POST" else DetailsForm(initial=held)
    began = {**held, **began_with(request.POST)}
    if form.is_valid():
        for name in TEXTS:
            if len({began[name], held[name], form.cleaned_data[name]}) == 3:
                form.add_error(name, f"{CHANGED_MEANWHILE} {held[name] or '(nothing)'}")
                began[name] = held[name]
    if not form.is_valid():
        context = {"name": settings.SITE_NAME, "logo": letterhead().logo_version}
        was = seal(began)
        return admin_page(request, "details", "Name, contact and About", form=form, was=was, **context)
    changes = changes_on(request.POST, held, form.cleaned_data)
    has_new_logo = form.cleaned_data["logo"] or form.cleaned_data["remove_logo"]
    if has_new_logo:
        set_logo(form.cleaned_data["logo"])
    if changes or has_new_logo:
        change_details(**changes)
        announce(request, "Site details", "The site's details are saved.")
    else:
        messages.info(request, "Nothing has changed.")
    return redirect("preview-invitation" if "preview" in request.POST else "admin:index")


@may_write
def preview_invitation(request: HttpRequest) -> HttpResponse:
    letter = write_invitation_letter(site_link("home"), (timezone.now() + INVITATION_LIFE).date())
    about = f"The invitation, as it comes from {settings.FROM_EMAIL}. Here its button leads to the front page."
    return mail_page(request, letter.subject, about, letter.html, letter.text)
