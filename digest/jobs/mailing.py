"""The job that sends mail, with the function that writes each kind."""

import logging
from collections import Counter

from digest.editions.alerts import write_alert
from digest.editions.mail import digest_writer
from digest.labs.members import write_invitation
from digest.library.zotero import write_refusal_notice
from digest.membership.address_change import write_new_address, write_old_address
from digest.membership.confirming import write_confirmation
from digest.membership.signing_in import write_sign_in
from digest.membership.sso.identities import write_link_request
from digest.outbox.models import Delivery
from digest.outbox.sender import Writers, drain, one_by_one
from digest.plumbing.jobs import Job, Queue, ShouldStop

WRITERS: Writers = {
    Delivery.Kind.CONFIRMATION: one_by_one(write_confirmation),
    Delivery.Kind.INVITATION: one_by_one(write_confirmation),
    Delivery.Kind.DIGEST: digest_writer,
    Delivery.Kind.SIGN_IN: one_by_one(write_sign_in),
    Delivery.Kind.SSO_LINK: one_by_one(write_link_request),
    Delivery.Kind.NEW_ADDRESS: one_by_one(write_new_address),
    Delivery.Kind.OLD_ADDRESS: one_by_one(write_old_address),
    Delivery.Kind.ALERT: one_by_one(write_alert),
    Delivery.Kind.ZOTERO: one_by_one(write_refusal_notice),
    Delivery.Kind.LAB_INVITATION: one_by_one(write_invitation),
}

log = logging.getLogger(__name__)


def describe_outcomes(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {state}" for state, count in outcomes.most_common()) or "none sent"


def _send(should_stop: ShouldStop) -> bool:
    if outcomes := drain(WRITERS, should_stop):
        log.info("Mail: %s", describe_outcomes(outcomes))
    return bool(outcomes)


# When to try each message again is the ledger's own business.
SENDING = Job(name="sending mail", queue=Queue.MAIL, run=_send)
