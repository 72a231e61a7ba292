"""A source on loopback whose replies the test writes."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape


@dataclass
class Reply:
    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    at: float
    body: bytes = b""


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request: Reply("not scripted", 404)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def script(self, *replies):
        """Answer with these in turn, and with the last from then on."""
        left = list(replies)
        self.answer = lambda request: left.pop(0) if len(left) > 1 else left[0]

    def handle_error(self, request, address):
        """A client that gave up is part of some tests."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(url.path, dict(parse_qsl(url.query)), dict(self.headers), time.monotonic(), body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        reply = Reply(reply) if isinstance(reply, str) else reply
        time.sleep(reply.delay)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body if isinstance(reply.body, bytes) else reply.body.encode())

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


def hf_item(paper_id, day="2026-03-24", comments=0, **paper):
    dates = {"publishedAt": "2026-03-20T00:00:00.000Z", "submittedOnDailyAt": f"{day}T00:00:00.000Z"}
    base = {"id": paper_id, "title": f"Paper {paper_id}", "summary": "About it.", "authors": [{"name": "A. Example"}]}
    return {"paper": {**base, **dates, "upvotes": 1, **paper}, "numComments": comments}


def hf_days(days):
    return lambda request: json.dumps(days.get(request.query["date"], []) if request.query["p"] == "0" else [])


def oai_record(
    paper_id, changed="2026-03-24", submitted=("23 Mar 2026",), title="A title", abstract="", category="cs.LG"
):
    versions = "".join(f"<version><date>Mon, {day} 12:00:00 GMT</date></version>" for day in submitted)
    return (
        f"<record><header><identifier>oai:arXiv.org:{paper_id}</identifier><datestamp>{changed}</datestamp></header>"
        f'<metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{paper_id}</id>{versions}'
        f"<title>{escape(title)}</title><authors>A. Example and B. Sample</authors><categories>{category}</categories>"
        f"<abstract>{escape(abstract)}</abstract></arXivRaw></metadata></record>"
    )


def oai_reply(*records, token="", error="", day="2026-03-25"):
    listing = f"<ListRecords>{''.join(records)}<resumptionToken>{token}</resumptionToken></ListRecords>"
    inner = f'<error code="{error}">No.</error>' if error else listing
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>{day}T03:00:00Z</responseDate>{inner}</OAI-PMH>'


def biorxiv_row(number, day="2026-03-24", **fields):
    base = {"doi": f"10.64898/2026.03.20.{700000 + number}", "title": f"Preprint {number} on cells", "date": day}
    base |= {"authors": "Example, A.; Sample, B. C.", "version": "1", "category": "cell biology", "published": "NA"}
    return base | {"abstract": "About it.", **fields}


def biorxiv_reply(*rows, total=None):
    message = {"status": "ok", "total": str(total or len(rows))} if rows else {"status": "no posts found"}
    return json.dumps({"messages": [message], "collection": rows})


def feed_item(title="Knots in the Cell Nucleus", link="https://journal.example.org/1", more="", authors="Ada Example"):
    creators = f"<dc:creator>{authors}</dc:creator>"
    return f"<item><title>{escape(title)}</title><link>{escape(link)}</link>{creators}{more}</item>"


def feed_reply(*items, name="Journal of Examples"):
    channel = f"<channel><title>{name}</title>{''.join(items)}</channel>"
    return f'<rss xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:prism="urn:any">{channel}</rss>'


def crossref_work(number, title):
    created = {"date-time": "2026-03-24T03:00:00Z"}
    return {
        "DOI": f"10.1000/{number}",
        "title": [title],
        "author": [{"given": "Jo", "family": "Doe"}],
        "created": created,
    }


def crossref_reply(*works):
    return json.dumps({"status": "ok", "message": {"next-cursor": "next", "items": works}})
