"""Other services' secrets, such as a Zotero key, are stored sealed with the site's own key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    """The secret that was sealed; empty if the site's key has changed since."""
    try:
        return _fernet().decrypt(sealed).decode()
    except InvalidToken:
        return ""


def _fernet() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("inbox-papers.sealing", "", algorithm="sha256").digest()))
