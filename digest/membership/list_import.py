"""Carry out the import of a subscriber list, all or none."""

from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from accounts.csv_import import BATCH, ImportPlan, UnsettledColumnsError, plan_import
from accounts.csv_table import Answers
from accounts.models import Subscriber
from digest.membership.models import Confirmation, ListUpload
from digest.membership.signup import INVITATION_LIFE
from digest.outbox.models import Delivery
from digest.plumbing.bulk_inserts import insert_like, insert_objects, insert_rows
from digest.plumbing.locks import lock
from digest.recommend.readings import site_parser

PREVIEW_LIFE = timedelta(hours=1)


def import_list(
    path: Path,
    confirmed: bool,
    dry_run: bool = False,
    choices: Mapping[str, str] | None = None,
    answers: Answers | None = None,
) -> ImportPlan:
    """Import the subscriber list in the file, and return what was done, or with `dry_run` what would be.

    Unless it is `confirmed`, each new person is invited. `choices` and `answers` are as for `plan_import`.
    """
    with lock("import-subscribers"):
        plan = plan_import(path, confirmed, lru_cache(10_000)(site_parser().interests_in), choices, answers)
        if not dry_run:
            if plan.unsettled:
                raise UnsettledColumnsError(plan.unsettled)
            _carry_out(plan, is_inviting=not confirmed)
    return plan


def forget_old_previews() -> None:
    ListUpload.objects.filter(created_at__lt=timezone.now() - PREVIEW_LIFE).delete()


@transaction.atomic
def _carry_out(plan: ImportPlan, is_inviting: bool) -> None:
    for start in range(0, len(plan.new), BATCH):
        ids = _add(plan.new[start : start + BATCH], plan.topic_ids)
        if is_inviting:
            invite([pk for pk, state in ids.items() if state == Subscriber.State.PENDING])
    for state, leavers in plan.leaving.items():
        for start in range(0, len(leavers), BATCH):
            leaving = Subscriber.objects.filter(pk__in=leavers[start : start + BATCH])
            # Someone who has bounced can still be unsubscribed, since a bounce may be undone.
            leaving = leaving.exclude(state__in=(state, Subscriber.State.UNSUBSCRIBED))
            leaving.update(state=state, left_at=timezone.now(), welcome_due_at=None, resumes_at=None)


def _add(people: list[Subscriber], topic_ids: dict[str, list[int]]) -> dict[int, str]:
    """Insert the people with their topics, and return their states by their new ids."""
    insert_objects(people)
    rows = list(Subscriber.objects.filter(email__in=[one.email for one in people]).values_list("pk", "email", "state"))
    links = [(pk, topic_id) for pk, address, _ in rows for topic_id in topic_ids[address]]
    insert_rows(Subscriber.topics.through._meta.db_table, ["subscriber_id", "topic_id"], links)
    return {pk: state for pk, _, state in rows}


def invite(ids: list[int]) -> None:
    invitation = Delivery(kind=Delivery.Kind.INVITATION, expires_at=timezone.now() + INVITATION_LIFE)
    insert_like(invitation, ["subscriber_id", "uid"], [(pk, uuid4().hex) for pk in sorted(ids)])
    invitations = Delivery.objects.filter(subscriber__in=ids, kind=Delivery.Kind.INVITATION, confirmation=None)
    insert_like(Confirmation(), ["delivery_id"], list(invitations.values_list("pk")))
