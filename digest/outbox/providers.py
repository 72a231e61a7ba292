"""Hand messages to a mail provider's API, through django-anymail."""

import re
from typing import Any

from anymail.exceptions import AnymailAPIError, AnymailError, AnymailRecipientsRefused
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import get_connection
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError

from digest.outbox import smtp_replies
from digest.outbox.letters import Message
from digest.outbox.models import Delivery
from digest.outbox.provider_rules import for_provider
from digest.outbox.transport import Outcome, SetUpError

State = Delivery.State
NOT_ALLOWED = (401, 402, 403, 404)
NOT_NOW = (408, 429, 503)
# Postmark's errors for a message stream that is missing, or of the wrong kind.
_NO_SUCH_STREAM = re.compile(r'"ErrorCode": ?123[56]\b')


class ProviderTransport:
    def __init__(self) -> None:
        self.backend: Any = None

    def open(self) -> None:
        try:
            self.backend = self.backend or get_connection()
            self.backend.open()
        except Exception as error:  # Each provider's library has errors of its own, and none has connected yet.
            raise SetUpError(smtp_replies.tidy(str(error))) from error

    def close(self) -> None:
        if self.backend:
            self.backend.close()

    def send(self, message: Message) -> Outcome:
        handed = for_provider(message, settings.MAIL_PROVIDER)
        try:
            self.backend.send_messages([handed])
        except AnymailRecipientsRefused as error:
            is_invalid = "invalid" in handed.anymail_status.status
            return Outcome(
                State.FAILED, smtp_replies.tidy(str(error)), is_bad_address=is_invalid, is_about_recipient=True
            )
        except AnymailAPIError as error:
            return _judge(error)
        except ImproperlyConfigured as error:
            raise SetUpError(smtp_replies.tidy(str(error))) from error
        except AnymailError as error:  # Raised before any request.
            return Outcome(State.FAILED, smtp_replies.tidy(str(error)))
        status = handed.anymail_status
        if "failed" in status.status:
            return Outcome(State.FAILED, smtp_replies.tidy(f"The provider could not send it. {status.esp_response}"))
        return Outcome(State.SENT, "The provider took it.", provider_id=str(status.message_id or "")[:255] or None)


def _judge(error: AnymailAPIError) -> Outcome:
    reply = smtp_replies.tidy(str(error))
    code = error.status_code
    if isinstance(error.response, dict):  # Amazon's.
        code = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    if code is None and _never_connected(error):
        return Outcome(State.DEFERRED, reply, is_drop=True)
    if code in NOT_ALLOWED or _NO_SUCH_STREAM.search(reply):
        raise SetUpError(reply)
    if code in NOT_NOW:
        return Outcome(State.DEFERRED, reply)
    if code and code // 100 == 4:
        return Outcome(State.FAILED, reply, is_about_us=smtp_replies.is_about_us(reply))
    # A time-out, a gateway's error or a garbled answer may all follow an accepted message.
    return Outcome(State.UNKNOWN, reply)


def _never_connected(error: BaseException | None) -> bool:
    while error and not isinstance(error, ConnectTimeoutError):  # A refused connection is one of these too.
        error = error.reason if isinstance(error, MaxRetryError) else error.__cause__ or error.__context__
    return error is not None
