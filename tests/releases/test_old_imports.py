"""Programs that were written against an earlier release."""

import subprocess
import sys
from datetime import timedelta
from importlib import import_module
from pkgutil import resolve_name
from unittest.mock import patch

import pytest

from digest.compat.moves import MOVES
from digest.editions.picking import pick_for, preview
from digest.feedback.models import Vote
from digest.jobs import mailing
from digest.library import reading_uploads
from digest.papers.models import Paper
from tests.support import NOW
from tests.support.factories import make_reader, send_digests
from tests.support.processes import ROOT

A_WEEK_AGO = NOW.date() - timedelta(days=7)


@pytest.mark.parametrize("old", MOVES)
def test_every_entry_of_the_table_leads_to_something(old):
    path, _, name = old.partition(":")
    module = import_module(path)
    if name:
        assert getattr(module, name) is resolve_name(MOVES[old])
    else:
        parts = [MOVES[old]] if isinstance(MOVES[old], str) else MOVES[old]
        names = [name for part in parts for name in vars(import_module(part)) if not name.startswith("_")]
        assert names
        assert all(hasattr(module, name) for name in names)


def test_each_way_of_importing_reaches_todays_code():
    from digest.editions.models import Label
    from digest.library import working

    assert Label is Vote
    everything = {}
    exec("from digest.stages import *", everything)
    assert everything["WRITERS"] is mailing.WRITERS
    with patch.object(working, "BATCH", 3):
        assert reading_uploads.BATCH == 3
    assert reading_uploads.BATCH == 100
    with pytest.raises(ImportError):
        from digest.stages import never_offered  # noqa: F401


def test_old_paths_of_the_ranker_need_no_django():
    code = "import sys; sys.modules.update(django=None); from digest.ranking.ranker import Ranker, Reason"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_released_steps_of_picking_give_todays_picks(sample_papers, mailoutbox):
    from digest.editions.pool import current_pool
    from digest.editions.profiles import load_tastes, visitor_tastes
    from digest.editions.votes import cast

    from digest.editions.picking import pick_from, profiles_of, ranker_for

    reader = make_reader(papers_per_digest=3)
    send_digests()
    cast(reader.pk, Paper.objects.get(key="sample-31"), "more")
    expected = [pick.paper for pick in pick_for([reader], [A_WEEK_AGO])[reader.pk]]
    pool = current_pool(A_WEEK_AGO)
    tastes = load_tastes([reader])
    assert len(tastes.by_reader[reader.pk].known_papers) == 4
    assert [pick.paper for pick in pick_from(pool, tastes, [reader], [A_WEEK_AGO])[reader.pk]] == expected
    profiles, _ = profiles_of(pool, tastes, [reader], [A_WEEK_AGO])
    assert [pool.papers[row] for row in ranker_for(pool, tastes, profiles).pick(pool.news).papers[0]] == expected

    visitor = type(reader)(interests=["video generation"])
    [picks] = pick_from(pool, visitor_tastes(visitor, []), [visitor], [A_WEEK_AGO]).values()
    assert [pick.paper for pick in picks] == [pick.paper for pick in preview(visitor, [])]
