"""Carry out the import of a subscriber list, all or none."""

from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.csv_import import BATCH, ImportPlan, UnsettledColumnsError, plan_import
from accounts.csv_table import Answers
from accounts.models import Removal, Subscriber
from accounts.states import mark_as_left
from digest.membership.by_the_operator import invite_all, pending_among, unsubscribe_all
from digest.membership.models import ListUpload
from digest.plumbing.bulk_inserts import insert_objects, insert_rows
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
        added = _add(plan.new[start : start + BATCH], plan.topic_ids)
        if is_inviting:
            invite_all(pending_among(added))
        Removal.objects.bulk_create(
            Removal(subscriber_id=pk, state=Subscriber.State.PENDING, left_at=left_at)
            for pk, address, left_at in added.exclude(left_at=None).values_list("pk", "email", "left_at")
            if left_at and address in plan.unticked
        )
    for start in range(0, len(plan.still_pending), BATCH):
        listed = Subscriber.objects.filter(pk__in=plan.still_pending[start : start + BATCH], invited_at=None)
        listed.update(invited_at=timezone.now())
    for state, leavers in plan.leaving.items():
        for start in range(0, len(leavers), BATCH):
            batch = leavers[start : start + BATCH]
            addresses = Subscriber.objects.filter(pk__in=batch).values_list("email", flat=True)
            unsubscribe_all(Subscriber.objects.filter(email__in=plan.unticked.intersection(addresses)))
            mark_as_left(batch, state, timezone.now())


def _add(people: list[Subscriber], topic_ids: dict[str, list[int]]) -> QuerySet[Subscriber]:
    """Insert the people with their topics, and return their rows."""
    insert_objects(people)
    added = Subscriber.objects.filter(email__in=[one.email for one in people])
    links = [(pk, topic_id) for pk, address in added.values_list("pk", "email") for topic_id in topic_ids[address]]
    insert_rows(Subscriber.topics.through._meta.db_table, ["subscriber_id", "topic_id"], links)
    return added
