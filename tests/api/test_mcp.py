"""The SDK's own client, the real command, and a site that is really served."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from digest.membership.api_tokens import make_api_token
from digest.reading_list.models import Saved
from tests.support.factories import make_paper, make_reader


def test_an_assistant_searches_saves_and_is_told_of_errors(transactional_db, live_server, site):
    make_paper("10.1000/knots", "On knots", "They hold.")
    env = site.env | {"INBOX_PAPERS_TOKEN": make_api_token(make_reader(), "Assistant", may_write=True)}
    program = str(Path(sys.executable).with_name("inbox-papers"))

    async def converse():
        async with Client(
            StdioServerParameters(command=program, args=["mcp", "--url", live_server.url], env=env)
        ) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            found = await client.call_tool("search_papers", {"query": "knots", "exact": True})
            await client.call_tool("save_paper", {"paper_id": "10.1000/knots", "note": "Later"})
            related = await client.call_tool("related_papers", {"abstract": "We ask why knots hold."})
            assert json.loads(related.content[0].text)["items"][0]["sentence"] == "They hold."
            return tools, found, await client.call_tool("get_paper", {"paper_id": "2603.99999"})

    tools, found, missing = asyncio.run(converse())
    assert (tools["my_picks"].read_only_hint, tools["vote"].read_only_hint) == (True, False)
    assert (tools["vote"].destructive_hint, tools["add_watch"].destructive_hint) == (True, True)
    assert json.loads(found.content[0].text)["items"][0]["title"] == "On knots"
    assert (missing.is_error, "could not be asked" in missing.content[0].text) == (True, True)
    assert Saved.objects.get().note == "Later"


def test_it_starts_without_torch(site):
    program = Path(sys.executable).with_name("inbox-papers")
    command = [sys.executable, "-X", "importtime", program, "mcp", "--url", "http://127.0.0.1:1"]
    run = subprocess.run(command, input="", env=site.env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert ("mcp" in imported, "torch" in imported) == (True, False)
