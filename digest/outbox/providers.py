"""Hand messages to a mail provider's API, through django-anymail."""

import re
from typing import Any

from anymail.exceptions import AnymailAPIError, AnymailError, AnymailRecipientsRefused
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import get_connection

from digest.outbox import smtp_replies
from digest.outbox.letters import Message
from digest.outbox.models import Delivery
from digest.outbox.provider_calls import Carrier
from digest.outbox.provider_rules import for_provider
from digest.outbox.transport import Outcome, SetUpError
from digest.sources.http_client import CallError

State = Delivery.State
NOT_ALLOWED = (401, 402, 403, 404)
NOT_NOW = (408, 429, 503)
# Postmark's errors for a message stream that is missing, or of the wrong kind.
_NO_SUCH_STREAM = re.compile(r'"ErrorCode": ?123[56]\b')


class ProviderTransport:
    def __init__(self) -> None:
        self.backend: Any = None
        self.carrier = Carrier()

    def open(self) -> None:
        try:
            self.backend = self.backend or get_connection()
            if self.backend.open():
                self.carrier.take_over(self.backend)
        except Exception as error:  # Each provider's library has errors of its own, and none has connected yet.
            raise SetUpError(smtp_replies.tidy(str(error))) from error

    def close(self) -> None:
        self.carrier.close()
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
        except CallError as error:
            if error.was_sent:
                return Outcome(State.UNKNOWN, smtp_replies.tidy(f"The provider gave no usable answer: {error}"))
            return Outcome(State.DEFERRED, smtp_replies.tidy(f"The provider was not reached: {error}"), is_drop=True)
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
    if code in NOT_ALLOWED or _NO_SUCH_STREAM.search(reply):
        raise SetUpError(reply)
    if code in NOT_NOW:
        return Outcome(State.DEFERRED, reply)
    if code and code // 100 == 4:
        return Outcome(State.FAILED, reply, is_about_us=smtp_replies.is_about_us(reply))
    # A gateway's error or a garbled answer may follow an accepted message.
    return Outcome(State.UNKNOWN, reply)
