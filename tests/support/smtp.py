"""A real SMTP server on loopback that can be told to misbehave."""

import asyncio
import email
import email.policy
import re
import threading
import time

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from benchmarks.servers import free_port

DROP, HANG = "drop", "hang"


class MailServer:
    def __init__(self, **options):
        self.port = free_port()
        self.raw = []
        self.sessions = set()
        # Replies, or DROP or HANG, by recipient.
        self.at_recipient, self.after_body = {}, {}
        self.at_sender = self.at_login = None
        self.pipelines, self.seconds_a_message = False, 0
        self.takes_8bit = True
        self.envelopes, self.times = [], []
        self.is_hanging = threading.Event()
        self.controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            ready_timeout=30,
            authenticator=self._log_in,
            auth_require_tls=False,
            **options,
        )

    def __enter__(self):
        self.controller.start()
        return self

    def __exit__(self, *_):
        self.controller.stop()

    @property
    def messages(self):
        return [email.message_from_bytes(raw, policy=email.policy.default) for raw in self.raw]

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def _log_in(self, *_):
        return AuthResult(success=not self.at_login, handled=False, message=self.at_login)

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        offered = [line for line in responses[1:] if self.takes_8bit or "8BITMIME" not in line]
        return [responses[0], *["250-PIPELINING"] * self.pipelines, *offered]

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from, envelope.mail_options = None if self.at_sender else address, options
        return await self._reply(server, self.at_sender)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.at_recipient:
            envelope.rcpt_tos.append(address)
        return await self._reply(server, self.at_recipient.get(address))

    async def handle_DATA(self, server, session, envelope):
        [recipient] = envelope.rcpt_tos
        reply = self.after_body.get(recipient)
        if reply in (None, DROP, HANG):
            self.raw.append(envelope.original_content)
            self.sessions.add(session.peer)
            self.envelopes.append(envelope)
            self.times.append(time.time())
            await asyncio.sleep(self.seconds_a_message)
        return await self._reply(server, reply)

    async def _reply(self, server, reply):
        if reply == DROP:
            server.transport.abort()
        if reply == HANG:
            self.is_hanging.set()
            await asyncio.sleep(300)
        return reply or "250 OK"


def body(message, subtype="plain"):
    return message.get_body((subtype,)).get_content().replace("\r\n", "\n")


def link_in(message, route):
    return re.search(rf"https?://\S+/{route}/\S+", body(message))[0]
