import os
from importlib.util import find_spec
from typing import Any

from django.core.management.base import CommandError, CommandParser

from digest.management.base import ProductCommand
from digest.sources.identifiers import web_link


class Command(ProductCommand):
    help = "Give an assistant a site's papers and a reader's things, as an MCP server on standard input and output."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--url", help="the site's address (default: INBOX_PAPERS_URL)")
        parser.add_argument("--token", help="from My page (default: INBOX_PAPERS_TOKEN, which other users cannot see)")

    def handle(self, *args: Any, url: str | None, token: str | None, **options: Any) -> None:
        if not find_spec("mcp"):
            raise CommandError("This needs the mcp extra. Install it with: pip install 'inbox-papers[mcp]'")
        if not (site := web_link(url or os.environ.get("INBOX_PAPERS_URL"))):
            raise CommandError("Give the site's address with --url, such as https://papers.example.org.")
        from digest.mcp_server import build_server

        build_server(site, (token or os.environ.get("INBOX_PAPERS_TOKEN", "")).strip()).run()
