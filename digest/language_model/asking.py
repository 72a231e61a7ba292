"""The site's language model, and the daily budget of requests to it."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from digest.language_model.chat import Answer, ChatError, Question, QuestionRefusedError, Server
from digest.plumbing import quotas, setbacks
from digest.plumbing.setbacks import BackOff

AFTER_A_FAILURE = BackOff(timedelta(minutes=1), timedelta(hours=2))
# For a question that the server refuses while it answers others.
AFTER_A_REFUSAL = BackOff(timedelta(hours=1), timedelta(days=1))
MOST_REFUSALS = 3


def is_on() -> bool:
    return bool(settings.LLM_URL and settings.LLM_MODEL)


def site_server() -> Server:
    return Server(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_API_KEY, settings.LLM_OPTIONS)


def requests_today() -> int:
    return quotas.used(*_todays_quota())


def requests_left() -> int:
    return max(0, int(settings.LLM_DAILY_CAP) - requests_today())


def ask(question: Question) -> Answer:
    """Spend one request of today's budget. Raises OverQuotaError or ChatError."""
    quota = _todays_quota()
    quotas.use(quota)
    try:
        return site_server().ask(question)
    except ChatError as error:
        if not error.may_have_cost:
            quotas.give_back(quota)
        raise


def put_off_refused(work: str, question_id: int, error: QuestionRefusedError) -> None:
    """Put one question off. Once several are, the fault is likelier the set-up's, and the whole job waits too."""
    setbacks.put_off(work, question_id, error, AFTER_A_REFUSAL)
    if setbacks.put_off_ids(work).count() > MOST_REFUSALS:
        raise error


def _todays_quota() -> tuple[quotas.Quota, str]:
    return quotas.Quota("language-model", settings.LLM_DAILY_CAP, timedelta(days=1)), str(timezone.now().date())
