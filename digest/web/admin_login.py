"""The admin's login, with a limit on wrong passwords.

The limit uses the quotas that also limit mail. django-axes would add tables that hold addresses and user names in the
clear.
"""

from datetime import timedelta

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from digest.plumbing.quotas import OverQuotaError, Quota, give_back, use
from digest.web.proxies import client_of
from digest.web.refusals import refuse

WAIT = timedelta(minutes=15)
A_CLIENT = Quota("login-client", 10, WAIT)
# Higher, so that one stranger cannot lock the operator out.
AN_ACCOUNT = Quota("login-account", 50, WAIT)


def throttled_login(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return admin.site.login(request)
    name = User.normalize_username(request.POST.get("username", "").strip()[:200])
    # Counted before the password is checked, so that guesses made at the same moment count too.
    attempt = (A_CLIENT, client_of(request)), (AN_ACCOUNT, name)
    try:
        use(*attempt)
    except OverQuotaError:
        return refuse(request, 429, "Too many wrong passwords", "Please try again in 15 minutes.", WAIT.seconds)
    response = admin.site.login(request)
    if response.status_code == 302:
        give_back(*attempt)
    return response
