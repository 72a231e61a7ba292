"""Hand messages to an SMTP server.

The dialogue is spelled out, because `sendmail` raises the same error for a drop before the body, which is safe to
retry, and for one after it, which is not.
"""

import smtplib
from contextlib import suppress

from django.core.mail.backends.smtp import EmailBackend

from digest.outbox import smtp_replies
from digest.outbox.letters import Message
from digest.outbox.login import smtp_login, tokens
from digest.outbox.login.token_server import Token
from digest.outbox.models import Delivery
from digest.outbox.transport import Outcome, SetUpError

State = Delivery.State
SENDER, RECIPIENT, DATA, BODY = range(4)
_ACCEPTED = {SENDER: (250,), RECIPIENT: (250, 251), DATA: (354,), BODY: (250,)}
_CLOSING = 421
_TOO_LARGE = 552


class SMTPTransport:
    def __init__(self) -> None:
        # Django only connects. It knows neither tokens nor why a login fails.
        self.backend = EmailBackend(username="", password="")
        self.step = SENDER
        self.token: Token | None = None

    def open(self) -> None:
        # A connection is given up with its token, so that no message is under way when that expires.
        if self.backend.connection and not (self.token and self.token is not tokens.holder.get()[0]):
            return
        self.close()
        if smtp_login.uses_token():
            tokens.with_token(self._connect)
        else:
            self._connect(None)

    def _connect(self, token: Token | None) -> None:
        self.token = token
        try:
            self.backend.open()
            self.session.ehlo_or_helo_if_needed()
            smtp_login.log_in(self.session, token)
        except (OSError, SetUpError) as error:
            self.close()
            if not isinstance(error, smtplib.SMTPResponseException):
                raise
            reply = smtp_replies.of_smtp(error.smtp_code, error.smtp_error)
            raise (SetUpError if reply.startswith("5") else OSError)(reply) from error

    @property
    def session(self) -> smtplib.SMTP:
        assert self.backend.connection
        return self.backend.connection

    def close(self) -> None:
        with suppress(OSError):
            self.backend.close()

    def send(self, message: Message) -> Outcome:
        try:
            code, text = self._converse(message)
            is_refused = code not in _ACCEPTED[self.step] and code // 100 in (4, 5)
            if self.token and is_refused and smtp_replies.has_login_lapsed(smtp_replies.of_smtp(code, text)):
                self._log_in_again(self.token)
                code, text = self._converse(message)
        except OSError as error:
            self._hang_up()
            return self._lost(smtp_replies.tidy(f"{type(error).__name__}: {error}"))
        reply = smtp_replies.of_smtp(code, text)
        if code in _ACCEPTED[self.step]:
            return Outcome(State.SENT, reply)
        self._start_afresh(code)
        return self._judge(code, reply)

    def _log_in_again(self, lapsed: Token) -> None:
        # The server has refused the message, so whatever goes wrong now cannot leave it in doubt.
        self.step = SENDER
        self._hang_up()
        tokens.holder.forget(lapsed)
        self.open()

    def _converse(self, message: Message) -> tuple[int, bytes]:
        """Hand the message over, and return the first reply that refuses, or the one that accepts the body."""
        session = self.session
        self.step = SENDER
        takes_8bit = session.has_extn("8bitmime")
        options = " BODY=8BITMIME" if takes_8bit else ""
        wire = message.wire if takes_8bit else message.wire_in_ascii
        commands = [f"MAIL FROM:<{message.return_path}>{options}\r\n", f"RCPT TO:<{message.recipient}>\r\n", "DATA\r\n"]
        # To a distant relay, two round trips in place of four double the rate.
        if is_pipelined := session.has_extn("pipelining"):
            session.send("".join(commands))
        for self.step, command in enumerate(commands):
            if not is_pipelined:
                session.send(command)
            code, text = session.getreply()
            if code not in _ACCEPTED[self.step]:
                return code, text
        self.step = BODY
        session.send(wire.replace(b"\n.", b"\n..") + b".\r\n")
        return session.getreply()

    def _start_afresh(self, code: int) -> None:
        """Keep the connection only if the server shows that it is ready for the next message."""
        with suppress(OSError):
            if code // 100 in (4, 5) and code != _CLOSING:
                unread = max(DATA - self.step, 0) if self.session.has_extn("pipelining") else 0
                if all(self.session.getreply()[0] >= 400 for _ in range(unread)) and self.session.rset()[0] == 250:
                    return
        self._hang_up()

    def _hang_up(self) -> None:
        if self.backend.connection:
            self.session.close()
        self.close()

    def _lost(self, cause: str) -> Outcome:
        return Outcome(State.UNKNOWN, cause) if self.step == BODY else Outcome(State.DEFERRED, cause, is_drop=True)

    def _judge(self, code: int, reply: str) -> Outcome:
        is_own = self.step != SENDER and smtp_replies.is_about_recipient(
            reply, answers_their_name=self.step == RECIPIENT
        )
        if code // 100 == 4:
            return Outcome(
                State.DEFERRED,
                reply,
                # This is how a server ends a connection that was idle, or has carried enough.
                is_drop=code == _CLOSING and self.step == SENDER,
                is_about_us=bool(smtp_replies.sender_limit(reply)),
                is_about_recipient=is_own,
            )
        if code // 100 != 5:
            return self._lost(reply)
        if self.step == SENDER and code != _TOO_LARGE:
            raise SetUpError(reply)
        is_bad_address = smtp_replies.is_bad_address(reply)
        is_about_us = smtp_replies.is_about_us(reply)
        return Outcome(
            State.FAILED, reply, is_bad_address=is_bad_address, is_about_us=is_about_us, is_about_recipient=is_own
        )
