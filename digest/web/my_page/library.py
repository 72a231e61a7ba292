"""Start from what I already read."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe
from django_htmx.http import HTMX_STOP_POLLING

from accounts.models import Subscriber
from digest.library.models import Upload, ZoteroLink
from digest.library.uploads import accept_upload, likes_only_from, remove_upload
from digest.library.zotero_access import rests_until
from digest.references.entries import MAX_ENTRIES, UnreadableLibraryError
from digest.references.reading import MAX_BYTES, TOO_LARGE
from digest.rendering.wording import counted
from digest.web.pages import ask_first, download, page
from digest.web.reader_cookie import for_reader
from digest.web.repeats import once_a_form

UPLOADS_SHOWN = 100


@for_reader
def library(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    pasted = request.POST.get("pasted", "")
    error = ""
    if request.method == "POST":
        try:
            once_a_form(request, lambda: _accept(request, reader, pasted))
            messages.success(request, "It has arrived. “Your uploads”, below, shows how far it has been read.")
            return redirect("my-library")
        except UnreadableLibraryError as problem:
            error = str(problem)
    uploads = reader.uploads.filter(zotero=None).defer("content").order_by("-pk")[:UPLOADS_SHOWN]
    limits = {"bytes": MAX_BYTES, "entries": MAX_ENTRIES, "too_large": TOO_LARGE}
    return page(
        request,
        "my_page/library",
        400 if error else 200,
        uploads=uploads,
        pasted=pasted,
        error=error,
        limits=limits,
        zotero=ZoteroLink.objects.filter(subscriber=reader).first(),
        zotero_rests_until=rests_until(),
    )


@require_safe
@for_reader
def progress(request: HttpRequest, reader: Subscriber, upload_id: int) -> HttpResponse:
    upload = reader.uploads.defer("content").filter(pk=upload_id).first()
    if upload is None:
        return HttpResponse(status=HTMX_STOP_POLLING)
    return page(request, "my_page/upload", HTMX_STOP_POLLING if upload.is_finished else 200, upload=upload)


@require_safe
@for_reader
def problems(request: HttpRequest, reader: Subscriber, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(reader.uploads.defer("content"), pk=upload_id)
    return download("not-read.txt", "text/plain", "".join(f"{problem}\n" for problem in upload.problems))


@for_reader
def remove(request: HttpRequest, reader: Subscriber, upload_id: int) -> HttpResponse:
    upload = reader.uploads.defer("content").filter(pk=upload_id).first()
    if upload and request.method != "POST":
        heading = f"Remove “{upload.name}”?"
        return ask_first(request, heading, *_what_goes(upload), button="Remove it", cancel="my-library")
    removed = remove_upload(reader, upload_id) if upload else None
    if removed is None:
        messages.info(request, "That upload is not in your library.")
    else:
        messages.success(request, f"The upload is removed, and {counted(removed, 'like')} with it.")
    return redirect("my-library")


def _what_goes(upload: Upload) -> list[str]:
    said = [
        f"{counted(likes_only_from(upload).count(), 'like')} will go with it.",
        "A paper stays liked if another upload lists it, or if you pressed “More like this” on it.",
        "Papers that you have saved, noted or collected stay on your list.",
    ]
    if upload.subscriber.uploads.filter(lacks_repeats=True, pk__gt=upload.pk).exists():
        said.append("We have no record of which papers your later uploads share with it. Upload them again first.")
    return said


def _accept(request: HttpRequest, reader: Subscriber, pasted: str) -> None:
    if files := request.FILES.getlist("file"):
        accept_upload(reader, files[0].name or "Upload", files[0].read(MAX_BYTES + 1))
    elif pasted.strip():
        accept_upload(reader, "Pasted list", pasted.encode())
    else:
        raise UnreadableLibraryError("Choose a file, or paste a list.")
