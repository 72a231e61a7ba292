from typing import Any

from django.apps import AppConfig


class ReadingListConfig(AppConfig):
    name = "digest.reading_list"

    def ready(self) -> None:
        # Votes and uploads know nothing of the list, which is made of them.
        from digest.feedback.signals import likes_imported, vote_recorded

        vote_recorded.connect(_after_vote)
        likes_imported.connect(_after_import)


# Each imports its work late, so that a command that needs none of it starts quickly.
def _after_vote(**news: Any) -> None:
    from digest.reading_list.copies import take_over

    take_over(news["reader_id"], news["paper"])


def _after_import(**news: Any) -> None:
    from digest.reading_list.upkeep import after_import

    after_import(news["reader_id"], news["items"])
