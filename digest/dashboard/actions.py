"""The buttons of the admin's front page."""

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from digest.outbox import pausing


@require_POST
@permission_required("outbox.change_delivery", raise_exception=True)
def switch_sending(request: HttpRequest) -> HttpResponse:
    if request.POST.get("action") == "pause":
        pausing.pause_until_resumed()
    else:
        pausing.resume()
        trial = "One message is being tried now. Sending resumes if the server takes it."
        messages.info(request, trial if pausing.current() else "Sending has resumed.")
    return redirect("admin:index")
