"""A page that asks first acts only on the rows that it counted, however long it was left open.

It carries their ids in the field `was`. To ask again whenever they differ would never end on a busy site. A request
without the field, as from a script, acts on all.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.http import HttpRequest

from digest.dashboard.open_forms import began_with, seal
from digest.rendering.wording import counted


def ids_of(rows: QuerySet) -> list[int]:
    return list(rows.values_list("pk", flat=True))


def seal_ids(**ids: Iterable[int]) -> str:
    """The value of `was`. Each set of ids is named by the plural of what it holds."""
    # The gaps between ids compress to a bit or two each.
    return seal({name: [high - low for low, high in pairwise([0, *sorted(some)])] for name, some in ids.items()})


def only_shown(request: HttpRequest, rows: QuerySet, one: str, many: str) -> QuerySet:
    """Those of the rows that the page sealed under the name `many`. The operator is told of the rest."""
    gaps = began_with(request.POST).get(many)
    if gaps is None:
        return rows
    # There may be more ids than a statement may have parameters.
    shown = rows.filter(pk__in=RawSQL(",".join(f"{pk:d}" for pk in accumulate(gaps)) or "NULL", []))
    if others := len(set(ids_of(rows)).difference(accumulate(gaps))):
        messages.warning(request, f"Nothing was done about {counted(others, one, many)} that the page had not counted.")
    return shown
