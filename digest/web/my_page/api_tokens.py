"""Making and revoking the tokens of the API."""

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import Subscriber
from digest.membership.api_tokens import MAX_TOKEN_NAME, make_api_token, revoke_api_token
from digest.membership.models import ApiToken
from digest.web.pages import page
from digest.web.reader_cookie import for_reader


@for_reader
def tokens(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    secret = ""
    error = ""
    if (revoked := request.POST.get("revoke", "")[:18]).isdecimal():
        revoke_api_token(reader, int(revoked))
        return redirect("my-tokens")
    if request.method == "POST":
        form = request.POST
        try:
            secret = make_api_token(
                reader, form.get("name", ""), "may_write" in form, form.get("csrfmiddlewaretoken", "")
            )
        except ValidationError as problem:
            error = problem.messages[0]
    own = ApiToken.objects.filter(subscriber=reader).order_by("-pk")
    return page(
        request, "my_page/tokens", 400 if error else 200, tokens=own, secret=secret, error=error, longest=MAX_TOKEN_NAME
    )
