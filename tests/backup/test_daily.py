import shutil
import zipfile
from datetime import timedelta

import pytest

from digest.backup.daily import BACKING_UP, back_up_today, daily_backups
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.workers import Runner
from digest.plumbing import disk, setbacks
from tests.support.factories import make_reader


@pytest.fixture
def folder(transactional_db, clock, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    return settings.BACKUP_DIR


def days_kept():
    return [path.name[7:17] for path in daily_backups()]


def trouble():
    return [problem for problem in current_problems() if problem.text.startswith("Backing up")]


def test_one_is_written_a_day_and_the_last_few_are_kept(folder, clock, settings):
    settings.BACKUPS_KEPT = 2
    make_reader("ada@example.org")
    back_up_today()
    first = daily_backups()[0].stat()
    back_up_today()
    assert daily_backups()[0].stat().st_mtime_ns == first.st_mtime_ns
    assert first.st_mode & 0o077 == 0
    others = [folder / "before-upgrade.zip", folder / "backup-2020-01-01-0ther0.zip"]
    for path in others:
        path.touch()
    for _ in range(2):
        clock.shift(timedelta(days=1))
        back_up_today()
    assert days_kept() == ["2026-03-26", "2026-03-27"]
    assert all(path.exists() for path in others)
    assert b"ada@example.org" in zipfile.ZipFile(daily_backups()[-1]).read("tables/accounts_subscriber.jsonl")


def test_none_is_written_without_a_folder(db):
    assert not BACKING_UP.is_due()


def test_a_folder_that_cannot_be_written_needs_the_operator_until_it_can(folder):
    folder.touch()
    runner = Runner(BACKING_UP)
    runner.run()
    [problem] = trouble()
    assert f"{folder} cannot be written to (File exists). Check BACKUP_DIR" in problem.text
    assert problem.needs_a_hand
    folder.unlink()
    setbacks.retry_now(with_services=True)
    runner.run()
    assert (days_kept(), trouble()) == (["2026-03-25"], [])


def test_a_backup_neither_fills_the_disk_nor_makes_room_by_deleting_the_last(folder, clock, settings, monkeypatch):
    settings.BACKUPS_KEPT = 1
    back_up_today()
    clock.shift(timedelta(days=1))
    monkeypatch.setattr(disk, "NEARLY_FULL", 2 * shutil.disk_usage(folder).total)
    Runner(BACKING_UP).run()
    assert "MB free, and a backup needs" in trouble()[0].text
    assert days_kept() == ["2026-03-25"]
