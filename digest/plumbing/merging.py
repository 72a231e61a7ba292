"""What to save of a form that was open while the same thing was changed elsewhere."""

from typing import Any


def merged(held: Any, began: Any, wanted: Any) -> Any:
    """The value that is held now, with only the change from what the form began with to what it wants.

    A list keeps the entries that were added elsewhere, and does not get back those that were removed.
    """
    if wanted == began:
        return held
    if not (isinstance(wanted, list) and isinstance(began, list)):
        return wanted
    kept = [one for one in wanted if one in held or one not in began]
    return kept + [one for one in held if one not in began and one not in wanted]
