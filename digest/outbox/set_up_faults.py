"""Why a login fails, and what to do about it. `doctor`, `status` and the dashboard all take their words from here.

A pause stores only the cause, and finds the remedy by it. So no cause in `OF_SENDING` may begin like another.
"""

from typing import NamedTuple


class Fault(NamedTuple):
    # A clause, which may stand in the middle of a sentence.
    cause: str
    remedy: str


_SET_OAUTH = "set MAIL_OAUTH_TENANT, MAIL_OAUTH_CLIENT_ID and MAIL_OAUTH_CLIENT_SECRET"
RECIPE = "docs/university-mail.md has the steps, and a request to send to your IT desk."

TOKEN_SERVER_DOWN = Fault(
    "the token server is not answering properly",
    "This usually passes by itself. If it lasts, check that the firewall lets this machine reach the token server.",
)
NOT_A_TOKEN_SERVER = Fault("the token server's answer holds no usable token", "Check MAIL_OAUTH_TOKEN_URL.")
SECRET_EXPIRED = Fault(
    "the app's secret has expired",
    "Ask your IT desk for a new client secret, put its Value into MAIL_OAUTH_CLIENT_SECRET, and restart.",
)
SECRET_IS_AN_ID = Fault(
    "MAIL_OAUTH_CLIENT_SECRET seems to hold the secret's ID",
    "Put the secret's Value there, and restart. Entra shows the Value only once, so you may need a new secret.",
)
WRONG_SECRET = Fault(
    "the app's secret is wrong",
    "Check that MAIL_OAUTH_CLIENT_SECRET is the whole Value of a secret of the app in MAIL_OAUTH_CLIENT_ID.",
)
UNKNOWN_APP = Fault(
    "the tenant has no such app",
    "Set MAIL_OAUTH_CLIENT_ID to the app's Application (client) ID, and check MAIL_OAUTH_TENANT.",
)
UNKNOWN_TENANT = Fault(
    "there is no such tenant", "Set MAIL_OAUTH_TENANT to the Directory (tenant) ID on the app's page in Entra."
)
WRONG_SCOPE = Fault(
    "the token server does not accept the scope", "Check MAIL_OAUTH_SCOPE. For Microsoft 365, leave it unset."
)
APP_REFUSED = Fault(
    "the token server refuses the app",
    "Check MAIL_OAUTH_CLIENT_ID and MAIL_OAUTH_CLIENT_SECRET. If they are right, show these words to your IT desk.",
)
NO_MAILBOX_PERMISSION = Fault(
    "the login was taken, but it may not open the mailbox",
    "Ask your IT desk to run Add-MailboxPermission, which gives the app FullAccess to the mailbox. "
    "It can take an hour to work.",
)
SMTP_AUTH_OFF = Fault(
    "SMTP AUTH is turned off for this mailbox or its tenant",
    "Ask your IT desk to run Set-CASMailbox -SmtpClientAuthenticationDisabled $false for the mailbox. "
    f"If EMAIL_URL holds a password, also change to OAuth, since Microsoft is ending passwords. {RECIPE}",
)
NO_LOGIN_TAKEN = Fault("the server takes no login", "Take the user and password out of EMAIL_URL, or check its port.")
NO_LOGIN_GIVEN = Fault(
    "the server wants a login",
    f"Put a user and password into EMAIL_URL. For Microsoft 365, put only the mailbox's address, and {_SET_OAUTH}.",
)
IMAP_NOT_CONNECTED = Fault(
    NO_MAILBOX_PERMISSION.cause,
    "Ask your IT desk to give the app FullAccess to the mailbox with Add-MailboxPermission, and to run "
    "Set-CASMailbox -ImapEnabled $true for it. It can take an hour to work.",
)


class Door(NamedTuple):
    """One of the two ways into a mailbox. Their faults differ only in the setting and the permission that they name."""

    setting: str
    # What Microsoft 365 calls an app's right to use it.
    permission: str

    @property
    def wrong_password(self) -> Fault:
        return Fault(
            "the user name or password was refused",
            f"Check {self.setting}, and percent-encode characters such as / and # in its password.",
        )

    @property
    def passwords_off(self) -> Fault:
        return Fault(
            "password login is turned off for this mailbox",
            f"Use OAuth: take the password out of {self.setting}, and {_SET_OAUTH}. {RECIPE}",
        )

    @property
    def needs_app_password(self) -> Fault:
        return Fault(
            "Google takes only a valid app password",
            f"Make an app password at myaccount.google.com/apppasswords, and put it into {self.setting}.",
        )

    @property
    def tokens_off(self) -> Fault:
        return Fault(
            "the server does not offer a login with a token (XOAUTH2)",
            f"Check the host and port in {self.setting}, or put a password into it.",
        )

    @property
    def no_consent(self) -> Fault:
        return Fault(
            f"the app lacks an administrator's consent to {self.permission}",
            f"Ask your IT desk to give the app the application permission {self.permission} of Office 365 Exchange "
            "Online, and to press “Grant admin consent”.",
        )

    @property
    def no_service_principal(self) -> Fault:
        return Fault(
            "the app has consent, but Exchange does not let it into this mailbox",
            f"Check the address in {self.setting}. Then ask your IT desk to run New-ServicePrincipal, with the Object "
            "ID under Enterprise applications, and Add-MailboxPermission. They can take an hour to work.",
        )

    @property
    def token_refused(self) -> Fault:
        return Fault(
            "a token was issued, but the mail server refused it",
            f"Check the address in {self.setting}, and ask your IT desk whether the app may use that mailbox. "
            f"Microsoft 365 needs consent to {self.permission}, New-ServicePrincipal and Add-MailboxPermission.",
        )


SMTP = Door("EMAIL_URL", "SMTP.SendAsApp")
IMAP = Door("BOUNCE_MAILBOX_URL", "IMAP.AccessAsApp")

OF_SENDING = (
    *(TOKEN_SERVER_DOWN, NOT_A_TOKEN_SERVER, SECRET_EXPIRED, SECRET_IS_AN_ID, WRONG_SECRET),
    *(UNKNOWN_APP, UNKNOWN_TENANT, WRONG_SCOPE, APP_REFUSED),
    *(NO_MAILBOX_PERMISSION, SMTP_AUTH_OFF, NO_LOGIN_TAKEN, NO_LOGIN_GIVEN),
    *(SMTP.wrong_password, SMTP.passwords_off, SMTP.needs_app_password, SMTP.tokens_off),
    *(SMTP.no_consent, SMTP.no_service_principal, SMTP.token_refused),
)
