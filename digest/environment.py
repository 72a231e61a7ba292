"""Reading settings from the environment, with errors that name the setting."""

import json
import os
import re
import secrets
import tempfile
import warnings
from contextlib import suppress
from email.utils import parseaddr, quote
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from digest.errors import OperatorError

LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")
DATABASE_FILE = "inbox-papers.sqlite3"
KEY_FILE = "secret_key"
DEFAULT_PORT = 8000
DEFAULT_MAIL_TIMEOUT = 60
MAX_NAME = 60
OAUTH_SETTINGS = (
    *("MAIL_OAUTH_TENANT", "MAIL_OAUTH_CLIENT_ID", "MAIL_OAUTH_CLIENT_SECRET", "MAIL_OAUTH_TOKEN_URL"),
    *("MAIL_OAUTH_SCOPE", "OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"),
)
ON, OFF = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def load_dotenv() -> None:
    """Read settings from .env, if there is one. Real environment variables win over the file."""
    if Path(".env").is_file():
        environ.Env.read_env(Path(".env"))


def text(name: str, default: str = "") -> str:
    """A setting's text. An empty value counts as unset, which is how compose files pass on what is missing."""
    return os.environ.get(name, "").strip() or default


def names(name: str, default: str = "") -> list[str]:
    return [part.strip() for part in text(name, default).split(",") if part.strip()]


def number(name: str, default: int | None = None, least: int = 1) -> int | None:
    value = text(name)
    if value and not (value.isascii() and value.isdecimal() and len(value) < 10 and int(value) >= least):
        raise OperatorError(f"{name} must be a whole number, {least} or more, in plain digits; or be left unset.")
    return int(value) if value else default


def is_local(host: str) -> bool:
    with suppress(ValueError):
        return (address := ip_address(host)).is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")


def switch(name: str) -> bool:
    """A setting that is on or off. A typo must not leave a private site open."""
    value = text(name, "false").lower()
    if value not in (*ON, *OFF):
        raise OperatorError(f"{name} must be true or false.")
    return value in ON


def short_name(name: str, default: str, longest: int = MAX_NAME) -> str:
    value = text(name, default)
    if len(value) > longest or not value.isprintable():
        raise OperatorError(f"{name} must be one line of at most {longest} characters.")
    return value


def json_object(name: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text(name, "{}")), dict):
            return value
    raise OperatorError(f"""{name} must be a JSON object, such as {{"max_tokens": 2000}}""")


def chat_url(name: str) -> str:
    """The start of the addresses of a chat interface. People also give only the host, or the whole address."""
    with suppress(ValueError):
        url = urlsplit(text(name))
        if not text(name):
            return ""
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not (url.query or url.fragment):
            path = url.path.rstrip("/")
            return f"{url.scheme}://{url.netloc}{path.removesuffix('/chat/completions') if path else '/v1'}"
    raise OperatorError(f"{name} must look like http://127.0.0.1:11434/v1")


def retention_days() -> int:
    days = number("RETENTION_DAYS", 365, least=0) or 0
    if days and not 60 <= days <= 36_500:
        raise OperatorError("RETENTION_DAYS must be from 60 to 36500, or 0 to keep everything.")
    return days


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(part, strict=False) for part in names(name)]
    except ValueError as error:
        raise OperatorError(f"{name} must list addresses or networks, such as 127.0.0.1,172.16.0.0/12") from error


def domains(name: str) -> list[str]:
    with suppress(UnicodeError):
        listed = [part.lstrip("*@.").encode("idna").decode().lower() for part in re.findall(r"[^,;\s]+", text(name))]
        if all(re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", domain) for domain in listed):
            return listed
    raise OperatorError(f"{name} must list mail domains, such as example.edu,lab.example.org")


def address(name: str, default: str = "") -> str:
    value = text(name, default)
    if value and (not all(parseaddr(value)[1].partition("@")) or not value.isprintable()):
        raise OperatorError(f"{name} is not a mail address. Write it like: Inbox Papers <papers@example.org>")
    return value


def sender(site_name: str, default: str) -> str:
    """FROM_EMAIL, under the site's name if it brings none of its own."""
    value = address("FROM_EMAIL", default)
    name, bare = parseaddr(value)
    shown = f'"{quote(site_name)}"' if re.search(r"[^\w ]", site_name) else site_name
    return value if name else f"{shown} <{bare}>"


def mailbox_url(name: str) -> str:
    with suppress(ValueError):
        url = urlsplit(text(name))
        is_whole = url.scheme in ("imaps", "imap+tls", "imap") and url.username and url.hostname and url.port != 0
        if is_whole or not text(name):
            return text(name)
    raise OperatorError(
        f"{name} must look like imaps://user:password@host/INBOX, with special characters percent-encoded."
    )


def isolate(folder: Path) -> None:
    """Keep this process away from the real site's database, queue, mail and language model, and arXiv's pages."""
    os.environ.update(dict.fromkeys(("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECRET_KEY", "SITE_URL"), ""))
    os.environ.update(dict.fromkeys(("BOUNCE_MAILBOX_URL", "OPERATOR_EMAIL", "SEND_RATE", "DAILY_CAP"), ""))
    os.environ.update(SIGNUP_DOMAINS="", OPENALEX_API_KEY="", PRIVATE_SITE="", BACKUP_DIR="", BACKUPS_KEPT="")
    os.environ.update(dict.fromkeys((*OAUTH_SETTINGS, "SEND_CONNECTIONS", "PUBMED_API_KEY"), ""))
    os.environ.update(ARXIV_HTML_DAILY_CAP="0", LLM_URL="", LLM_MODEL="", LLM_API_KEY="")
    os.environ["DIGEST_DATA_DIR"] = os.environ["DIGEST_ISOLATED_IN"] = str(folder)


def optional_folder(name: str) -> Path | None:
    return Path(text(name)).expanduser().resolve() if text(name) else None


def data_dir() -> Path:
    folder = Path(text("DIGEST_DATA_DIR", "data")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OperatorError(f"{folder} cannot be made ({error.strerror}). Set DIGEST_DATA_DIR elsewhere.") from error
    return folder


def secret_key(folder: Path) -> str:
    if key := text("SECRET_KEY"):
        return key
    if text("DATABASE_URL").startswith(("postgres", "psql", "pgsql")) and text("REDIS_URL"):
        raise OperatorError(
            "SECRET_KEY is not set, and all workers must sign links with the same one. "
            "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
        )
    path = folder / KEY_FILE
    # Asked in this order, since a first start makes the key and then the database.
    has_database = not text("DATABASE_URL") and (folder / DATABASE_FILE).exists()
    if (has_database and not path.exists()) or (path.exists() and not path.read_text().strip()):
        raise lost_key(folder)
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # Of two processes starting at once, one link wins and both read the same whole key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def lost_key(folder: Path) -> OperatorError:
    return OperatorError(
        f"The signing key in {folder / KEY_FILE} is missing, empty or not this site's. Links in the mail that has been "
        f"sent, such as those to unsubscribe, need it. Take it from a backup: unzip -p backup.zip {KEY_FILE} > "
        f"{folder / KEY_FILE}\nIf it is gone for good, set SECRET_KEY to a new one, and those links will stop working."
    )


def site_url() -> str:
    try:
        url = urlsplit(text("SITE_URL", f"http://127.0.0.1:{DEFAULT_PORT}"))
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.path.strip("/")
        # Mail headers must be ASCII.
        host = url.netloc.encode("idna").decode().lower()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise OperatorError("SITE_URL must be a scheme and a host with no path, such as https://papers.example.org")
    return f"{url.scheme}://{host}"


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / DATABASE_FILE}
    if url := text("DATABASE_URL"):
        config = _parse(environ.Env.db_url_config, url)
    engine = config.get("ENGINE", "")
    if engine.endswith("sqlite3"):
        # WAL with immediate transactions lets threads queue for the write lock; FULL keeps a sent mark through a
        # power cut.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        config["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas}
    elif engine.endswith("postgresql"):
        config["OPTIONS"] = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    else:
        raise OperatorError("DATABASE_URL must look like postgres://user:password@host/name, or be unset for SQLite.")
    # Connecting takes longer than a page's queries.
    return {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True, **config}


def mail_settings() -> dict[str, Any]:
    if not text("EMAIL_URL"):
        return {"EMAIL_BACKEND": "digest.outbox.local_mailbox.MailboxBackend"}
    if provider := mail_provider():
        return _provider_settings(provider)
    config = _parse(environ.Env.email_url_config, text("EMAIL_URL"))
    if not config.get("EMAIL_BACKEND"):
        raise OperatorError(
            "EMAIL_URL must look like smtp+tls://user:password@host:587, with special characters percent-encoded."
        )
    return {name: value for name, value in config.items() if name.startswith("EMAIL_") and value is not None}


def mail_provider() -> str:
    scheme, _, name = text("EMAIL_URL").partition("://")
    return name.strip("/").lower().replace("-", "_") if scheme == "anymail" else ""


def _provider_settings(provider: str) -> dict[str, Any]:
    if not find_spec("anymail"):
        raise OperatorError("Mail providers need django-anymail. Install it with: pip install django-anymail")
    backend = f"anymail.backends.{provider}"
    if not (provider.isidentifier() and find_spec(backend)):
        raise OperatorError(
            "EMAIL_URL must be a provider's name alone, such as anymail://postmark or anymail://mailgun"
        )
    own = {
        name.removeprefix("ANYMAIL_"): text(name) for name in os.environ if name.startswith("ANYMAIL_") and text(name)
    }
    defaults = {
        "IGNORE_UNSUPPORTED_FEATURES": True,
        "REQUESTS_TIMEOUT": number("EMAIL_TIMEOUT", DEFAULT_MAIL_TIMEOUT),
        # Amazon's library would repeat a request whose answer was lost, and with it the message.
        "AMAZON_SES_CLIENT_PARAMS": {"config": {"retries": {"total_max_attempts": 1}}},
    }
    return {"EMAIL_BACKEND": f"{backend}.EmailBackend", "ANYMAIL": own | defaults}


def _parse(parser: Any, url: str) -> dict[str, Any]:
    # The library's own complaints would print the password.
    with suppress(ValueError, ImproperlyConfigured), warnings.catch_warnings(action="ignore"):
        return dict(parser(url))
    return {}
