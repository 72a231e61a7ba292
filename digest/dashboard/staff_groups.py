"""Ready-made groups, so that nobody has to work out which permissions a job needs."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import Group, Permission
from django.db import connection, transaction


@dataclass(frozen=True)
class StaffGroup:
    name: str
    purpose: str
    # Parted by spaces.
    codenames: str


_EDITING = "view_paper change_paper add_note view_topic add_topic change_topic delete_topic"
_LIST = (
    "view_subscriber add_subscriber change_subscriber delete_subscriber view_follow add_follow change_follow "
    "delete_follow view_edition view_pick view_paper view_delivery view_report"
)
_RUNNING = (
    "change_delivery view_sourcestate change_sourcestate view_fetchproblem view_journalfeed add_journalfeed "
    "change_journalfeed delete_journalfeed view_logentry"
)
GROUPS = (
    StaffGroup("Editor", "pins and hides papers, writes notes and edits topics, and sees no addresses.", _EDITING),
    StaffGroup("List manager", "imports, exports, edits and deletes subscribers, and sees what they were sent.", _LIST),
    StaffGroup("Operator", "does all of that, and runs sending and the sources.", f"{_EDITING} {_LIST} {_RUNNING}"),
)


@transaction.atomic
def add_missing_groups(**_: Any) -> None:
    """After each migration. A group that exists is left as its site has edited it."""
    if Group._meta.db_table not in connection.introspection.table_names():
        return
    for wanted in GROUPS:
        group, is_new = Group.objects.get_or_create(name=wanted.name)
        if is_new:
            group.permissions.set(Permission.objects.filter(codename__in=wanted.codenames.split()))
