"""The papers that nearly match a subject. A reader's likes may make matches of them."""

from collections.abc import Collection, Sequence

from digest.matching.matcher import LEAST_PROBABILITY, Matcher, Matches
from digest.matching.wishes import Wish


def takes_likes(wish: Wish) -> bool:
    """Whether the wish is a typed subject or a topic. The other kinds mean just what they say."""
    return bool(wish.subject or wish.reading)


def match_with_near(
    matcher: Matcher, wishes: Sequence[Wish], with_likes: Collection[Wish]
) -> tuple[dict[Wish, Matches], dict[Wish, Matches]]:
    """Return the matches of all wishes, and for those in `with_likes` the matches together with the near ones.

    Each wish is matched once.
    """
    plain = [wish for wish in wishes if wish not in with_likes]
    matches = dict(zip(plain, matcher.matches(plain), strict=True))
    others = [wish for wish in wishes if wish in with_likes]
    near = dict(zip(others, matcher.matches(others, LEAST_PROBABILITY), strict=True)) if others else {}
    for wish, found in near.items():
        is_match = found.strengths >= matcher.rule.threshold
        matches[wish] = Matches(found.papers[is_match], found.strengths[is_match])
    return matches, near
