"""Moving the subscriber list in, with a preview, and out."""

import csv
import io
import tempfile
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth.decorators import permission_required
from django.core.files.base import ContentFile
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.addresses import read_entries
from accounts.csv_columns import IGNORED, UNSETTLED, USES
from accounts.csv_export import export_list
from accounts.csv_import import ImportPlan, UnsettledColumnsError
from accounts.csv_table import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE, UnreadableListError
from digest.dashboard.action_log import record
from digest.dashboard.pages import admin_page
from digest.membership.list_import import import_list
from digest.membership.models import ListUpload
from digest.outbox import local_mailbox
from digest.plumbing.locks import lock
from digest.web.input_limits import MAX_INVITED_TEXT
from digest.web.limits import is_over_limit, limiting_concurrent_work, too_many_requests
from digest.web.redirects import View

ROWS_SHOWN = 10
LINES_SHOWN = 1_000
HOW_TO_PASTE = "Write ada@example.org or Ada Lovelace <ada@example.org>, parted by commas, semicolons or lines."

may_import = permission_required(("accounts.add_subscriber", "accounts.change_subscriber"), raise_exception=True)


class ListForm(forms.Form):
    file = forms.FileField(label="File", required=False)
    addresses = forms.CharField(
        label="Or paste addresses",
        help_text=HOW_TO_PASTE,
        required=False,
        widget=forms.Textarea({"rows": 5}),
        max_length=MAX_INVITED_TEXT,
    )
    confirmed = forms.BooleanField(
        required=False, label="They have agreed to get this digest: subscribe them without an invitation"
    )

    def clean(self) -> dict[str, Any]:
        """Pasted addresses become a file with a row for each, so that each entry that is none is named."""
        file, pasted = self.cleaned_data.get("file"), self.cleaned_data.get("addresses")
        if not self.errors and bool(file) == bool(pasted):
            self.add_error("file", f"Choose a file or paste addresses{', but not both' if file else ''}.")
        elif pasted:
            entries = read_entries(pasted)
            if not any(entry.looks_right for entry in entries):
                self.add_error("addresses", f"Nothing here is an address on its own. {HOW_TO_PASTE}")
            csv.writer(table := io.StringIO()).writerows([("email", "name"), *entries])
            self.cleaned_data["file"] = ContentFile(table.getvalue().encode(), name="the pasted addresses")
        return self.cleaned_data


class Choices(NamedTuple):
    """What the operator has said of the columns, by their numbers."""

    uses: dict[str, str]
    answers: dict[str, list[str]]


def _reads_a_list(view: View) -> View:
    """Limit the posts to a view that reads a subscriber list.

    Each try counts, and none waits for a thread, since reading a list can take a minute.
    """

    @wraps(view)
    def limited(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if request.method != "POST":
            return view(request, **arguments)
        if is_over_limit(request, "list"):
            return too_many_requests(request)
        with limiting_concurrent_work(request):
            return view(request, **arguments)

    return limited


@may_import
@_reads_a_list
def preview(request: HttpRequest) -> HttpResponse:
    form = ListForm(request.POST, request.FILES) if request.method == "POST" else ListForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        confirmed = form.cleaned_data["confirmed"]
        try:
            if file.size > MAX_UPLOAD_BYTES:
                raise UnreadableListError(UPLOAD_TOO_LARGE)
            upload = ListUpload(user_id=request.user.pk, content=file.read(), confirmed=confirmed)  # type: ignore[misc]
            plan = _import(upload, Choices({}, {}), dry_run=True)
        except UnreadableListError as error:
            form.add_error("file", str(error))
        else:
            ListUpload.objects.filter(user_id=upload.user_id).delete()
            upload.save()
            return _show_plan(request, file.name, upload, plan)
    context = {"form": form, "megabytes": MAX_UPLOAD_BYTES // 1_000_000, "has_mailbox": local_mailbox.is_in_use()}
    return admin_page(request, "import_list", "Import subscribers", **context)


@require_POST
@may_import
@_reads_a_list
def carry_out(request: HttpRequest, upload_id: int) -> HttpResponse:
    # The second click of a double click waits here, and is told what the first did.
    with lock("list-upload"):
        subject = f"Import of list {upload_id}"
        if upload := ListUpload.objects.filter(pk=upload_id, user=request.user.pk).first():
            if again := _preview_again(request, upload):
                return again
            try:
                plan = _import(upload, _choices(request, "shown"), dry_run=False)
            except UnsettledColumnsError as error:
                messages.error(request, str(error))
                return _show_again(request, upload, _choices(request, "shown"))
            record(request, subject, plan.describe(is_done=True))
            upload.delete()
    done = LogEntry.objects.filter(object_repr=subject, user=request.user.pk).first()
    if done is None:
        messages.error(request, "Nothing was imported, because that preview is over an hour old or was replaced.")
        return redirect("import-list")
    messages.success(request, done.change_message)
    return redirect("admin:accounts_subscriber_changelist")


@require_safe
@permission_required("accounts.view_subscriber", raise_exception=True)
def download(request: HttpRequest) -> HttpResponseBase:
    # Without the byte-order mark, Excel garbles names.
    text = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
    export_list(text)
    (file := text.detach()).seek(0)
    return FileResponse(file, as_attachment=True, filename=f"subscribers-{timezone.now().date()}.csv")


def _choices(request: HttpRequest, prefix: str) -> Choices:
    """The uses and ticked answers: as they are "chosen" now, or as they were "shown" with the preview."""
    named = ((name.partition("-"), use) for name, use in request.POST.dict().items())
    uses = {number: str(use) for (start, _, number), use in named if start == prefix}
    ticked = {
        number: request.POST.getlist(f"{prefix}_answers-{number}")
        for number, use in uses.items()
        if use in (UNSETTLED, "agreed", "answers")
    }
    if prefix == "chosen" and request.POST.get("preview") == "ignoring":
        uses = {number: use or (UNSETTLED if ticked[number] else IGNORED) for number, use in uses.items()}
    return Choices(uses, {number: answers for number, answers in ticked.items() if answers})


def _preview_again(request: HttpRequest, upload: ListUpload) -> HttpResponse | None:
    """A new preview, if one is asked for or the columns' uses changed. Only what a preview has shown is imported."""
    chosen = _choices(request, "chosen")
    if "preview" not in request.POST:
        if chosen == _choices(request, "shown"):
            return None
        messages.warning(
            request, "Nothing was imported yet. This is what would happen with the columns as you set them."
        )
    return _show_again(request, upload, chosen)


def _show_again(request: HttpRequest, upload: ListUpload, choices: Choices) -> HttpResponse:
    try:
        plan = _import(upload, choices, dry_run=True)
    except UnreadableListError as error:
        messages.error(request, f"{error} The columns are back as they were.")
        plan = _import(upload, _choices(request, "shown"), dry_run=True)
    return _show_plan(request, request.POST.get("name", "the list"), upload, plan)


def _import(upload: ListUpload, choices: Choices, dry_run: bool) -> ImportPlan:
    with tempfile.NamedTemporaryFile() as file:
        file.write(upload.content)
        file.flush()
        return import_list(Path(file.name), upload.confirmed, dry_run, *choices)


def _show_plan(request: HttpRequest, name: str, upload: ListUpload, plan: ImportPlan) -> HttpResponse:
    return admin_page(
        request,
        "import_preview",
        f"Import {name}?",
        upload=upload,
        plan=plan,
        summary=plan.describe(is_done=False),
        invitations=0 if upload.confirmed else plan.states["pending"],
        rows=[(row, len(plan.topic_ids[row.email])) for row in plan.new[:ROWS_SHOWN]],
        name=name,
        uses=USES,
        lists=[
            (heading, lines[:LINES_SHOWN], len(lines) > LINES_SHOWN)
            for heading, lines in (
                ("Rows that cannot be used", plan.problems),
                ("Notes and further addresses that were not acted on", plan.hints),
                ("People whom the file keeps from getting a digest", plan.stopped),
            )
            if lines
        ],
    )
