"""The small page that says one thing and offers one button at most."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def notice(request: HttpRequest, heading: str, *paragraphs: str, button: str = "", status: int = 200) -> HttpResponse:
    context = {"heading": heading, "paragraphs": paragraphs, "button": button}
    return render(request, "web/notice.html", context, status=status, using="jinja2")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "If this link came from a mail, check that it was copied whole."
    return notice(request, "There is nothing at this address", advice, status=404)
