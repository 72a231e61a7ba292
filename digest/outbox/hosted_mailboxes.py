"""How much a mailbox at Microsoft or Google may send. The settings take their defaults from here."""

from dataclasses import dataclass, replace

MICROSOFT_HOSTS = ("smtp.office365.com", "smtp-legacy.office365.com", "outlook.office365.com", "outlook.office.com")
_GMAIL_HOSTS = ("smtp.gmail.com", "smtp.googlemail.com")
_PERSONAL_AT_GOOGLE = ("gmail.com", "googlemail.com")


@dataclass(frozen=True)
class Allowance:
    # Whose limits these are. Empty if that is not known.
    company: str = ""
    a_minute: int | None = None
    a_day: int | None = None
    connections: int | None = None
    # It sends only under its own address, and that is where its bounces go.
    is_one_mailbox: bool = False


MICROSOFT = Allowance("Microsoft 365", a_minute=30, a_day=10_000, connections=3, is_one_mailbox=True)
# Any other server that takes a token. It may be Microsoft's too, so the same care is taken.
UNKNOWN_MAILBOX = replace(MICROSOFT, company="", is_one_mailbox=False)
# Google names no rate. Going over its daily cap stops the account's mail for up to a day, sign-in links included.
GOOGLE_WORKSPACE = Allowance("Google Workspace", a_day=2_000, is_one_mailbox=True)
GMAIL = Allowance("Gmail", a_day=500, is_one_mailbox=True)
GOOGLE_RELAY = Allowance("Google's relay", a_day=10_000)


def allowance_of(host: str, user: str, *, uses_token: bool, has_tenant: bool) -> Allowance:
    host = host.removesuffix(".")
    if host in MICROSOFT_HOSTS or (uses_token and has_tenant):
        return MICROSOFT
    if uses_token:
        return UNKNOWN_MAILBOX
    if host in _GMAIL_HOSTS:
        # Google takes a user name with no domain for a personal account.
        return GMAIL if (user.lower().partition("@")[2] or "gmail.com") in _PERSONAL_AT_GOOGLE else GOOGLE_WORKSPACE
    return GOOGLE_RELAY if host == "smtp-relay.gmail.com" else Allowance()
