"""What the privacy page says, taken from the settings and from the code that does each thing."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from digest.coverage.asking import VISITORS_KEPT
from digest.environment import is_local
from digest.jobs.retention import EDITIONS_KEPT_AT_LEAST
from digest.language_model.answers import is_judging
from digest.language_model.asking import is_on
from digest.membership.signup import INVITATION_LIFE, LINK_LIFE
from digest.outbox import local_mailbox
from digest.own_papers.finding import services_asked
from digest.own_papers.searches import KEPT_FOR
from digest.papers.arxiv_org_access import reads_html
from digest.papers.configured_sources import SOURCES, enabled_sources
from digest.papers.models import FigureImage
from digest.rendering.wording import listed
from digest.site_details.details import letterhead
from digest.web.held_texts import HELD_FOR
from digest.web.reader_cookie import COOKIE_LIFE


class Service(NamedTuple):
    name: str
    sees: str


def privacy_facts() -> dict[str, Any]:
    days = settings.RETENTION_DAYS
    return {
        "is_private": settings.PRIVATE_SITE,
        "has_single_sign_on": bool(settings.OIDC_ISSUER),
        "links_days": days,
        "editions_days": days and max(days, EDITIONS_KEPT_AT_LEAST.days),
        "sign_up_days": LINK_LIFE.days,
        "invitation_days": INVITATION_LIFE.days,
        "search_days": KEPT_FOR.days,
        "request_days": VISITORS_KEPT.days,
        "pasted_minutes": HELD_FOR.seconds // 60,
        "cookie_days": COOKIE_LIFE.days,
        "backups_kept": settings.BACKUPS_KEPT if settings.BACKUP_DIR else 0,
        "has_local_mailbox": local_mailbox.is_in_use(),
        "has_logo": bool(letterhead().logo_version),
        "has_figures": reads_html() or FigureImage.objects.exists(),
        "services": [*_of_mail(), *_of_signing_in(), *_of_language_model(), *_of_papers(), *_of_own_choice()],
        "has_language_model": is_on(),
    }


def _of_mail() -> list[Service]:
    services = []
    if not local_mailbox.is_in_use():
        provider = settings.MAIL_PROVIDER.replace("_", " ").title()
        where = "on this machine" if is_local(settings.EMAIL_HOST) else f"at {settings.EMAIL_HOST}"
        carrier = f"The mail provider {provider}" if provider else f"The mail server {where}"
        sees = "sees your address and all that is mailed to you. A digest names your interests."
        services.append(Service(carrier, sees))
    if settings.BOUNCE_MAILBOX_URL:
        sees = "receives the mail that could not be delivered to you."
        services.append(Service(f"The mailbox at {_host_of(settings.BOUNCE_MAILBOX_URL)}", sees))
    return services


def _of_signing_in() -> list[Service]:
    if not settings.OIDC_ISSUER:
        return []
    sees = "sees when you use it to sign in here. It learns nothing of what you read."
    return [Service(f"The sign-in service at {_host_of(settings.OIDC_ISSUER)}", sees)]


def _of_language_model() -> list[Service]:
    if not is_on():
        return []
    host = _host_of(settings.LLM_URL)
    subjects = (
        "It is also sent each typed subject of which you want the best few, to grade papers for it. "
        if is_judging()
        else "The operator may also have it grade papers, and it is then sent the subjects that readers have typed. "
    )
    sees = (
        f"is sent the titles and abstracts of papers that are picked here, and the languages that readers want a line "
        f"in. {subjects}It is not told who you are, and is never sent your drafts, notes, library or address."
    )
    return [Service(f"The language model {'on this machine' if is_local(host) else f'at {host}'}", sees)]


def _of_papers() -> list[Service]:
    about_likes = "is asked for news of its papers that readers here have liked, but is not told who liked them."
    services = [Service(SOURCES[name].label, about_likes) for name in enabled_sources() if name != "arxiv"]
    by_id = (
        "are sent the id of a paper that you ask for and that this site lacks, and the ids of those in your library or "
        "among your own papers that have no abstract. They are not told who asked."
    )
    by_query = (
        "is asked for news of liked papers, and sees any PubMed query that you try or follow, but not who you are."
    )
    by_name = "are sent the name or the ORCID for which you press “I am this author”."
    services += [
        Service("arXiv, Europe PMC and Crossref", by_id),
        Service("PubMed (NCBI)", by_query),
        Service(listed(services_asked()), by_name),
    ]
    if reads_html():
        sees = "is asked for the figures and references of papers that are picked here, but is not told for whom."
        services.append(Service("arXiv", sees))
    if settings.OPENALEX_API_KEY:
        services.append(Service("OpenAlex", "sees the ids of the papers whose citations you watch."))
    return services


def _of_own_choice() -> list[Service]:
    return [
        Service("Zotero", "sees this site read your library, if you connect it."),
        Service("A lab's chat", "sees the papers that are picked for the lab, if the lab has connected one."),
        Service("A feed reader or an assistant", "sees your picks, if you give it your private feed or an API token."),
    ]


def _host_of(url: str) -> str:
    return urlsplit(url).hostname or ""
