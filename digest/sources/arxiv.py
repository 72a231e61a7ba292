"""arXiv's daily harvest, by OAI-PMH."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from digest.sources.arxiv_records import read_record
from digest.sources.http import Http, TemporaryError
from digest.sources.records import Checkpoint, Page, SourceError, read_each
from digest.sources.safe_xml import parse_xml, text_of

SECONDS_BETWEEN_REQUESTS = 3
# An early, empty answer is cached until midnight, so each harvest reaches back over the one before.
OVERLAP = timedelta(days=1)
MAX_PAGES = 2_000
MAX_RESTARTS = 2


class ExpiredTokenError(SourceError):
    pass


@dataclass
class OaiReply:
    page: Page
    answered_on: date
    token: str


@dataclass
class Arxiv:
    url: str
    http: Http
    # No sets means all of arXiv.
    sets: Sequence[str] = ()

    def pages(self, since: date, until: date | None, checkpoint: Checkpoint) -> Iterator[Page]:
        positions = {name: checkpoint.get(name, {"since": since.isoformat()}) for name in self.sets or [""]}
        yield Page(checkpoint=dict(positions))
        failures = []
        for name in positions:
            try:
                for page, position in self._harvest(name, positions[name], until):
                    positions[name] = position
                    page.checkpoint = dict(positions)
                    yield page
            except TemporaryError:
                raise
            except SourceError as error:  # A mistyped set does not cost the others.
                failures.append(f"set {name} (see ARXIV_SETS): {error}" if name else str(error))
        if failures:
            raise SourceError("; ".join(failures))

    def look_up(self, key: str) -> Page:
        """Look nothing up, since any change to a paper brings it into the harvest again."""
        return Page()

    def _harvest(self, name: str, position: dict[str, str], until: date | None) -> Iterator[tuple[Page, Checkpoint]]:
        since = position["since"]
        token = position.get("token", "")
        began_on = position.get("began_on")
        window = {"metadataPrefix": "arXivRaw", "from": since, "until": str(until or ""), "set": name}
        restarts = 0
        for _ in range(MAX_PAGES):
            params = {"resumptionToken": token} if token else {key: value for key, value in window.items() if value}
            try:
                reply = self.http.get(self.url, {"verb": "ListRecords", **params}, parse_oai)
            except ExpiredTokenError:
                if restarts == MAX_RESTARTS:
                    raise
                token = ""
                restarts = restarts + 1
                continue
            # Records changed since the first page may lie in pages already read.
            began_on = began_on or reply.answered_on.isoformat()
            if not reply.token:
                yield reply.page, {"since": max(since, str(date.fromisoformat(began_on) - OVERLAP))}
                return
            if reply.token == token:
                raise SourceError("the server keeps sending the same page")
            token = reply.token
            yield reply.page, {"since": since, "token": token, "began_on": began_on}
        raise SourceError(f"the list goes on past {MAX_PAGES:,} pages")


def parse_oai(body: bytes) -> OaiReply:
    root = parse_xml(body, "OAI-PMH")
    error = root.find("{*}error")
    if error is not None and (code := error.get("code")) != "noRecordsMatch":
        failure = ExpiredTokenError if code == "badResumptionToken" else SourceError
        raise failure(f"arXiv answered {code}: {(error.text or '').strip()[:200]}")
    try:
        answered_on = date.fromisoformat(text_of(root, "responseDate")[:10])
    except ValueError as problem:
        raise TemporaryError("the reply has no date") from problem
    records = (
        (text_of(record, "header", "identifier")[:80] or "a record", record)
        for record in root.iterfind("*/{*}record")
        if record.find("{*}header[@status='deleted']") is None
    )
    return OaiReply(read_each(records, read_record), answered_on, text_of(root, "ListRecords", "resumptionToken"))
