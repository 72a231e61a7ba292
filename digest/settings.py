"""Django's settings, from the environment or a .env file. docs/configuration.md lists them."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from digest import environment as env
from digest.membership.sso.configuration import check_sso_settings
from digest.outbox.hosted_mailboxes import allowance_of
from digest.outbox.login import oauth_app
from digest.plumbing.logs import ScrubbingFormatter
from digest.ranking.encoder import DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL, WORDS_ALONE

env.load_dotenv()
# torch's idle threads would otherwise spin, which makes embedding five times as slow while anything else wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

DIGEST_DATA_DIR = env.data_dir()
SECRET_KEY = env.secret_key(DIGEST_DATA_DIR)
DATABASES = {"default": env.database(DIGEST_DATA_DIR)}
REDIS_URL = env.text("REDIS_URL")

RETENTION_DAYS = env.retention_days()
BACKUP_DIR = env.optional_folder("BACKUP_DIR")
BACKUPS_KEPT = env.number("BACKUPS_KEPT", 3) or 1

DIGEST_MODEL = env.text("DIGEST_MODEL", DEFAULT_MODEL)
# Someone who ranks by words alone wants no model downloaded.
DIGEST_MULTILINGUAL_MODEL = env.text(
    "DIGEST_MULTILINGUAL_MODEL", WORDS_ALONE if DIGEST_MODEL == WORDS_ALONE else DEFAULT_MULTILINGUAL_MODEL
)
DIGEST_DEVICE = env.text("DIGEST_DEVICE", "auto").lower()

DIGEST_SOURCES = [name.lower() for name in env.names("DIGEST_SOURCES", "hf,arxiv") if name.lower() != "none"]
# Unless it is, the choice in the dashboard takes the place of the default.
ARE_SOURCES_SET = bool(env.text("DIGEST_SOURCES"))
ARXIV_SETS = env.names("ARXIV_SETS")
HF_PAPERS_URL = env.text("HF_PAPERS_URL", "https://huggingface.co")
ARXIV_OAI_URL = env.text("ARXIV_OAI_URL", "https://oaipmh.arxiv.org/oai")
BIORXIV_URL = env.text("BIORXIV_URL", "https://api.biorxiv.org")
ARXIV_API_URL = env.text("ARXIV_API_URL", "https://export.arxiv.org/api/query")
ARXIV_HTML_URL = env.text("ARXIV_HTML_URL", "https://arxiv.org/html")
ARXIV_HTML_DAILY_CAP = env.number("ARXIV_HTML_DAILY_CAP", 1_000, least=0) or 0
CROSSREF_URL = env.text("CROSSREF_URL", "https://api.crossref.org")
OPENALEX_URL = env.text("OPENALEX_URL", "https://api.openalex.org")
OPENALEX_API_KEY = env.text("OPENALEX_API_KEY")
ARXIV_AUTHORS_URL = env.text("ARXIV_AUTHORS_URL", "https://arxiv.org/a")
ORCID_URL = env.text("ORCID_URL", "https://pub.orcid.org/v3.0")
EUROPE_PMC_URL = env.text("EUROPE_PMC_URL", "https://www.ebi.ac.uk/europepmc/webservices/rest")
PUBMED_URL = env.text("PUBMED_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils")
PUBMED_API_KEY = env.text("PUBMED_API_KEY")
ZOTERO_URL = env.text("ZOTERO_URL", "https://api.zotero.org")
CHAT_HOSTS = [host.lower() for host in env.names("CHAT_HOSTS")]
METRICS_TOKEN = env.text("METRICS_TOKEN")

LLM_URL = env.chat_url("LLM_URL")
LLM_MODEL = env.short_name("LLM_MODEL", "", longest=200)
LLM_API_KEY = env.text("LLM_API_KEY")
LLM_DAILY_CAP = env.number("LLM_DAILY_CAP", 5_000, least=0) or 0
LLM_OPTIONS = env.json_object("LLM_OPTIONS")

SITE_NAME = env.short_name("SITE_NAME", "Inbox Papers")
SITE_URL = env.site_url()
_host = urlsplit(SITE_URL).hostname
ALLOWED_HOSTS = [_host, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SITE_URL.startswith("https:")
# Set by digest.web.security, and no header, so that no visitor can send it.
SECURE_PROXY_SSL_HEADER = ("inbox_papers.scheme", "https")
SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
MONITOR_PATHS = ("/healthz", "/metrics")
ONE_CLICK_PATHS = ("/unsubscribe/", "/stop-alerts/")
# What monitors, mailbox providers and mail providers ask for. They follow no redirect.
MACHINE_PATHS = (*ONE_CLICK_PATHS, "/anymail/", *MONITOR_PATHS)
SECURE_REDIRECT_EXEMPT = [f"^{path[1:]}" for path in MACHINE_PATHS]
SECURE_HSTS_SECONDS = 86_400 * (env.number("HSTS_DAYS", 30, least=0) or 0)
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
CSRF_FAILURE_VIEW = "digest.web.pages.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_000_000
SIGNUP_DOMAINS = env.domains("SIGNUP_DOMAINS")
PRIVATE_SITE = env.switch("PRIVATE_SITE")
OIDC_ISSUER = env.text("OIDC_ISSUER")
OIDC_CLIENT_ID = env.text("OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = env.text("OIDC_CLIENT_SECRET")
check_sso_settings(OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET)
OIDC_NAME = env.short_name("OIDC_NAME", "your institution")
TRUSTED_PROXIES = env.networks("TRUSTED_PROXIES")
# It holds only the counts of the per-minute limits.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 20_000}}}

FROM_EMAIL = env.sender(SITE_NAME, f"papers@{'localhost' if _host in env.LOCAL_HOSTS else _host}")
REPLY_TO = env.address("REPLY_TO")
POSTAL_ADDRESS = env.text("POSTAL_ADDRESS")
OPERATOR_EMAIL = env.address("OPERATOR_EMAIL")
BOUNCE_ADDRESS = env.address("BOUNCE_ADDRESS")
BOUNCE_MAILBOX_URL = env.mailbox_url("BOUNCE_MAILBOX_URL")
EMAIL_TIMEOUT = env.number("EMAIL_TIMEOUT", env.DEFAULT_MAIL_TIMEOUT)
MAIL_PROVIDER = env.mail_provider()
_mail = env.mail_settings()
globals().update(_mail)
MAIL_OAUTH = oauth_app.read_app(
    tenant=env.text("MAIL_OAUTH_TENANT"),
    client_id=env.text("MAIL_OAUTH_CLIENT_ID"),
    secret=env.text("MAIL_OAUTH_CLIENT_SECRET"),
    token_url=env.text("MAIL_OAUTH_TOKEN_URL"),
    scope=env.text("MAIL_OAUTH_SCOPE"),
)
oauth_app.check_logins(MAIL_OAUTH, _mail, BOUNCE_MAILBOX_URL)
MAIL_ALLOWANCE = allowance_of(
    _mail.get("EMAIL_HOST", ""),
    _mail.get("EMAIL_HOST_USER", ""),
    uses_token=oauth_app.sends_with_token(MAIL_OAUTH, _mail),
    has_tenant=bool(MAIL_OAUTH and MAIL_OAUTH.tenant),
)
SEND_RATE = env.number("SEND_RATE", MAIL_ALLOWANCE.a_minute)
DAILY_CAP = env.number("DAILY_CAP", MAIL_ALLOWANCE.a_day)
SEND_CONNECTIONS = env.number("SEND_CONNECTIONS", MAIL_ALLOWANCE.connections)

INSTALLED_APPS = [
    "accounts",
    "digest",
    "digest.plumbing",
    "digest.site_details",
    "digest.papers",
    "digest.outbox",
    "digest.told",
    "digest.feedback",
    "digest.editions",
    "digest.membership",
    "digest.library",
    "digest.own_papers",
    "digest.citing",
    "digest.reading_list",
    "digest.watches",
    "digest.labs",
    "digest.coverage",
    "digest.full_text",
    "digest.language_model",
    "digest.jobs",
    "digest.web",
    "digest.dashboard",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "digest.web.security.secure_pages",
    "digest.web.refusals.api_errors_as_objects",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "digest.web.door.Door",
]
ROOT_URLCONF = "digest.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TEMPLATE_DIR = Path(__file__).resolve().parent.parent / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "OPTIONS": {"environment": "digest.rendering.jinja.create"},
    },
]

# Served straight from the packages, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": ScrubbingFormatter, "fmt": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "digest": {"level": "INFO"},
        # Below this level Django logs every 404.
        "django": {"handlers": [], "level": "ERROR"},
        # Its own handler would write the paths of failed requests as they are.
        "gunicorn.error": {"handlers": [], "level": "INFO", "propagate": True},
        "waitress.queue": {"level": "ERROR"},
    },
}
