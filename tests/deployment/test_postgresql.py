"""What is written twice, once for each database."""

import json

import httpx

from benchmarks.servers import eventually, is_listening
from tests.support.pages import titles
from tests.support.searches import PAPERS, SEARCHES


def test_search_finds_what_it_finds_on_sqlite(postgres_url, site):
    site.env |= {"DATABASE_URL": postgres_url, "DIGEST_SOURCES": "none"}
    for papers in ([PAPERS[0] | {"title": "An earlier OR version on cats and attention"}], PAPERS):
        site.run("import_papers", site.write("papers.jsonl", "\n".join(map(json.dumps, papers))))
    with site, httpx.Client(base_url=site.url, trust_env=False, timeout=120) as browser:
        site.manage("serve")
        eventually(lambda: is_listening(site.port))
        for query, found in SEARCHES:
            assert titles(browser.get("/search", params=query)) == found, query
