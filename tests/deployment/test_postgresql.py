"""What is written twice, once for each database."""

import json
import os
import subprocess
import sys

import httpx
import pytest

from benchmarks.servers import eventually, is_listening
from tests.support.pages import titles
from tests.support.processes import ROOT
from tests.support.searches import PAPERS, SEARCHES

# These lean on the database's own behaviour.
ON_BOTH = [
    "outbox/test_sender.py",
    "outbox/test_pausing.py",
    "outbox/test_rate_and_cap.py",
    *(f"dashboard/test_{name}.py" for name in ("admin", "charts", "made_up_past")),
    "accounts/test_csv_export.py",
    "papers/test_identity.py",
    "papers/test_unlisted.py::test_it_becomes_ordinary_news_when_a_source_lists_it",
    "papers/test_word_index.py",
    "own_papers/test_finding.py::test_a_search_is_remembered_for_a_day_and_then_forgotten",
    "own_papers/test_starting.py::test_my_page_finds_keeps_proposes_and_removes",
    "reading_list/test_one_list.py",
    "papers/test_search_filters.py",
    "labs/test_reading_group.py::test_two_tabs_do_not_undo_each_other_or_bring_a_paper_back",
    "editions/test_claims.py",
    "watches/test_watches.py",
    "citing/test_long_lists.py",
    "citing/test_citing.py::test_a_library_counts_outside_the_catalogue_and_a_large_one_needs_more",
    "citing/test_citing.py::test_a_citer_is_caught_without_a_key_and_told_once",
    "citing/test_citing.py::test_a_list_follows_its_paper_and_goes_with_it",
    "jobs/test_retention.py",
    "jobs/test_workers.py",
    "editions/test_composing.py",
    "web/test_any_path.py",
    "web/test_looking_up.py::test_an_author_is_found_however_the_name_is_typed",
    "web/test_own_name.py::test_the_logo_is_served_as_what_it_is_and_can_be_removed",
    "backup/test_daily.py",
    "language_model/test_judging.py::test_grades_go_with_the_readers_words_and_with_age",
    "language_model/test_judging.py::test_the_papers_that_grades_bring_get_their_lines_at_the_next_turn",
    "full_text/test_reading.py::test_the_soonest_and_worthiest_are_read_first_and_the_shown_last",
    "full_text/test_reading.py::test_a_figure_moves_with_its_paper_to_another_row",
    "coverage/test_asking.py::test_a_quota_refuses_the_whole_request_and_keeps_no_reader_out",
]
# One walk is enough to show that the database makes no difference.
ON_SQLITE_ALONE = [f"web/test_any_path.py::test_no_order_of_steps_loses_a_choice[{seed}]" for seed in range(1, 8)]


@pytest.mark.longest
def test_the_ledger_and_the_admin_pass_their_tests_here_too(empty_postgres_url):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", "-q", *(f"tests/{path}" for path in ON_BOTH)]
    command += [f"--deselect=tests/{test}" for test in ON_SQLITE_ALONE]
    done = subprocess.run(
        command, env=env | {"TEST_DATABASE_URL": empty_postgres_url}, cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.long
def test_search_finds_what_it_finds_on_sqlite(postgres_url, site):
    site.env |= {"DATABASE_URL": postgres_url, "DIGEST_SOURCES": "none"}
    for papers in ([PAPERS[0] | {"title": "An earlier OR version on cats and attention"}], PAPERS):
        site.run("import_papers", site.write("papers.jsonl", "\n".join(map(json.dumps, papers))))
    with site, httpx.Client(base_url=site.url, trust_env=False, timeout=120) as browser:
        site.manage("serve")
        eventually(lambda: is_listening(site.port))
        for query, found in SEARCHES:
            assert titles(browser.get("/search", params=query)) == found, query
