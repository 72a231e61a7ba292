"""How long each part of a request may be. A field or a page that is not named here gets the small, usual limit."""

from django.conf import settings
from django.urls import reverse

from accounts.csv_table import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE
from accounts.validation import MAX_MUTE_LENGTH, MAX_TYPED_INTERESTS, MAX_TYPED_MUTES
from digest.editions.models import NOTE_LENGTH
from digest.following.typed_rows import MAX_WITHOUT
from digest.labs.chats import MAX_ADDRESS
from digest.own_papers.searches import FILE_TOO_LARGE, MAX_FILE_BYTES
from digest.ranking.drafts import MAX_DRAFT
from digest.reading_list.saving import MAX_NOTE
from digest.references.reading import MAX_BYTES, TOO_LARGE
from digest.site_details.details import LOGO_TOO_LARGE, MAX_LOGO_BYTES
from digest.site_details.models import MAX_ABOUT
from digest.sources.pubmed_syntax import MAX_PASTED

MAX_HEADER = 8_000
MAX_PATH = 1_000
# A search of 1,000 Chinese characters is 9,000 in an address.
MAX_QUERY_STRING = 16_000
# Both databases keep ids in 64 bits.
MAX_ID = 2**63 - 1
# Any reader holds such a link, and it has no rate. A mailbox provider posts a few dozen bytes to it.
MAX_ONE_CLICK_BYTES = 20_000
MAX_INVITED_TEXT = 12_000

USUAL_FIELD = 1_000
# The rows of a sheet. A form repeats each of these fields, and the limit is for all its values together.
SHEET_FIELDS = ("row", "aside", "box_row", "box_aside")
# Twice what a box may bring, which leaves room for editing.
MAX_SHEET_TEXT = 2 * MAX_TYPED_INTERESTS
# In characters, by the field's name in a form or an address. `was_x`, what `x` began with, shares its limit.
LONG_FIELDS = {
    "interests": MAX_TYPED_INTERESTS,
    "mutes": MAX_TYPED_MUTES,
    "never": MAX_TYPED_MUTES,
    "without": MAX_WITHOUT * (MAX_MUTE_LENGTH + 2),
    # Interests and mutes as the settings page began with them, as signed JSON.
    "was": 1_000_000,
    "pasted": 2_000_000,
    # A row of Following, or the editor's note.
    "text": max(MAX_DRAFT, MAX_PASTED, NOTE_LENGTH),
    "query": MAX_PASTED,
    # Far above its limit, so that the form itself can refuse a note, and hand it back to be shortened.
    "note": 5 * MAX_NOTE,
    "addresses": MAX_INVITED_TEXT,
    "webhook": MAX_ADDRESS,
    "about": MAX_ABOUT,
    "url": 2_000,
    "next": MAX_QUERY_STRING,
}
# No form of ours has these: the provider of single sign-on sends them back. Entra ID's are long.
PROVIDER_FIELDS = {"code": 8_000, "error_description": 8_000}

# By route: the bytes of the file that it takes on top of its form, and what a larger one is told.
UPLOADS = {
    "my-library": (MAX_BYTES, TOO_LARGE),
    **dict.fromkeys(("my-papers", "preview"), (MAX_FILE_BYTES, FILE_TOO_LARGE)),
    "import-list": (MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE),
    # Far above its limit, so that the form itself can refuse a photo, and keep what was typed beside it.
    "site-details": (20 * MAX_LOGO_BYTES, LOGO_TOO_LARGE),
}


def limit_of(field: str) -> int:
    if field in SHEET_FIELDS:
        return MAX_SHEET_TEXT
    return (
        PROVIDER_FIELDS.get(field) or LONG_FIELDS.get(field) or LONG_FIELDS.get(field.removeprefix("was_"), USUAL_FIELD)
    )


def length_of(field: str, values: list[str]) -> int:
    # A browser counts the end of a line as one character, and sends two.
    lengths = [len(value) - value.count("\r\n") for value in values]
    return sum(lengths) if field in SHEET_FIELDS else max(lengths)


def body_limit_of(path: str) -> tuple[int, str]:
    """The bytes that a request to this path may have, files included, and what a larger one is told."""
    if path.startswith(settings.ONE_CLICK_PATHS):
        return MAX_ONE_CLICK_BYTES, f"A request here may be {MAX_ONE_CLICK_BYTES // 1_000} kB."
    # Django's own limit leaves files out.
    usual = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    uploads = {reverse(route): upload for route, upload in UPLOADS.items()}
    file_bytes, limit = uploads.get(path, (0, f"A request may be {usual // 1_000_000} MB."))
    return usual + file_bytes, limit
