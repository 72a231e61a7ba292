"""Run every check. One that fails does not stop the others."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.db import Error

from digest.doctor import access, language_model, mail, ranking, storage, workers
from digest.doctor.findings import Finding, Grade, fault, warning
from digest.errors import OperatorError
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.monitoring.stopped_work import stopped_work

Check = Callable[[], Iterable[Finding]]


def examine(send_to: str = "", retry_llm: bool = False) -> Iterator[tuple[str, Finding]]:
    database = list(_run("Database", storage.check_database))
    has_tables = database[0][1].grade == Grade.OK
    yield from database
    checks: dict[str, Check] = {
        "Disk": storage.check_disk,
        "Backups": storage.check_backups,
        "Links": mail.check_links,
        "Access": access.check_access,
        "Mail": partial(mail.check_sending, send_to),
        "Bounces": mail.check_bounces,
        "Device": ranking.check_device,
        "Model": ranking.check_model,
        "Sources": partial(ranking.check_sources, has_tables),
        "Queue": workers.check_queue,
    }
    if has_tables:
        checks["Workers"] = workers.check_workers
        checks["LLM"] = partial(language_model.check_language_model, retry_llm)
        checks["Just now"] = _present_problems
    for part, check in checks.items():
        yield from _run(part, check)


def _run(part: str, check: Check) -> Iterator[tuple[str, Finding]]:
    try:
        for finding in check():
            yield part, finding
    except OperatorError as error:
        yield part, fault(str(error))
    except Error as error:
        cause = " ".join(str(error).split())
        yield part, fault(f"The database failed: {cause}. Check DATABASE_URL or DIGEST_DATA_DIR.")


def _present_problems() -> Iterator[Finding]:
    told = {problem.key for problem in stopped_work() if problem.key.startswith("silent")}
    return (warning(problem.text) for problem in current_problems() if problem.key not in told)
