"""Refusals that are about the mailbox which we send from, though their status may be that of a recipient's.

Microsoft 365 first stores a message in the sender's mailbox, and marks what goes wrong there as STOREDRV.Submission.
What goes wrong in a recipient's is STOREDRV.Deliver.
"""

from dataclasses import dataclass

from digest.outbox import set_up_faults as faults


@dataclass(frozen=True)
class SenderLimit:
    statuses: set[str]
    # A pattern, for a reply in lower case.
    words: str
    cause: str
    remedy: str

    @property
    def fault(self) -> faults.Fault:
        return faults.Fault(self.cause, self.remedy)


# The first that fits is meant.
SENDER_LIMITS = (
    SenderLimit(set(), r"smtpclientauthentication is disabled", *faults.SMTP_AUTH_OFF),
    SenderLimit({"5.7.30"}, r"basic authentication is (disabled|not supported)", *faults.SMTP.passwords_off),
    SenderLimit({"5.7.57"}, r"^530 .*(authentication (is )?required|not authenticated)", *faults.NO_LOGIN_GIVEN),
    SenderLimit(set(), r"^430 .*storedrv; mailbox logon failure", *faults.NO_MAILBOX_PERMISSION),
    SenderLimit(
        {"5.1.90", "5.7.232", "5.7.233", "5.7.236"},
        r"submission ?quota ?exceeded|daily (user sending|smtp relay) (limit|quota)|tenant has exceeded its daily",
        "the sending mailbox or its organisation has used up its quota for the day",
        "Wait until the quota is renewed, and set DAILY_CAP below it.",
    ),
    SenderLimit(
        {"5.2.251"},
        r"mailbox full.*storedrv\.submission|storedrv\.submission.*quotaexceeded",
        "the sending mailbox is full",
        "Empty its Sent Items, where every message is kept, and give that folder a retention policy.",
    ),
    SenderLimit(
        {"5.2.252", "5.7.60"},
        r"sendasdenied",
        "the login may not send as this sender",
        "Set FROM_EMAIL to the login's own address and leave BOUNCE_ADDRESS unset, or give the login Send As "
        "permission for them.",
    ),
    SenderLimit(
        {"5.2.253", "5.2.254", "5.2.255", "5.7.705"},
        # But for what is wrong with one message: its address, or its size.
        r"5\.2\.[02] .*storedrv\.submission(?!.*(invalidrecipients|(message|max)submissionexceeded))",
        "the sending mailbox is blocked or throttled",
        "Show the server's words to the mailbox's administrator, who can check its licence and lift a block.",
    ),
)
