"""“More like this” and “less like this”."""

from collections.abc import Iterable

from accounts.tokens import Purpose, read_token
from digest.editions.models import Label, Pick
from digest.papers.models import Paper


def find_pick(token: str, position: int) -> Pick | None:
    """Digests get forwarded, so a vote link reaches the papers of its own edition and nothing else."""
    edition_id = read_token(Purpose.VOTE, token)
    if edition_id is None:
        return None
    return Pick.objects.select_related("paper", "edition").filter(edition_id=edition_id, position=position).first()


def votes_path(token: str) -> str:
    """A pick's position and a choice follow. Django's `reverse` for each would take longer than the whole digest."""
    return f"/vote/{token}"


def vote_path(token: str, pick: Pick, choice: str) -> str:
    return f"{votes_path(token)}/{pick.position}/{choice}"


def votes_on(subscriber_id: int, papers: Iterable[Paper]) -> dict[int, bool]:
    """Whether the reader liked each of these papers that they rated, by its id."""
    return dict(Label.objects.filter(subscriber_id=subscriber_id, paper__in=papers).values_list("paper__pk", "liked"))


def cast(subscriber_id: int, paper: Paper, choice: str) -> None:
    """The choice is "more", "less" or "undo"."""
    if choice == "undo":
        Label.objects.filter(subscriber_id=subscriber_id, paper=paper).delete()
    else:
        record_vote(subscriber_id, paper, liked=choice == "more")


def record_vote(subscriber_id: int, paper: Paper, liked: bool) -> None:
    """A later vote on the same paper replaces the earlier one."""
    label = Label(subscriber_id=subscriber_id, paper=paper, liked=liked)
    label.copy_from(paper)
    Label.objects.bulk_create(
        [label],
        update_conflicts=True,
        unique_fields=["subscriber", "paper"],
        update_fields=["liked", "is_imported", "created_at"],
    )
