from django.urls import URLPattern, path, re_path

from digest.reading_list.entries import OUTSIDE_ID
from digest.web import voting
from digest.web.reading_list import card_buttons, collect_forms, collection_pages, likes, list_page
from digest.web.redirects import View


def _of_any_paper(start: str, view: View, name: str) -> list[URLPattern]:
    """The routes of a card's button: for the catalogue's papers, and for those from outside."""
    return [
        path(f"{start}/<int:paper_id>", view, name=name),
        re_path(rf"^{start}/(?P<paper_id>{OUTSIDE_ID})$", view, name=name),
    ]


urlpatterns = [
    path("me/votes", likes.votes, name="my-votes"),
    path("me/votes/<int:vote_id>/undo", voting.undo, name="undo-vote"),
    path("me/votes/clear", voting.clear, name="clear-votes"),
    path("me/likes.bib", likes.likes_as_bibtex, name="my-bibtex"),
    path("me/saved", list_page.show, name="my-reading-list"),
    re_path(r"^me/saved\.(?P<suffix>bib|ris)$", list_page.export, name="export-reading-list"),
    re_path(r"^me/saved\.(?P<suffix>md)$", list_page.export, name="export-reading-list"),
    *_of_any_paper("me/rate", voting.vote, "rate"),
    *_of_any_paper("me/save", card_buttons.save, "save"),
    *_of_any_paper("me/mark", card_buttons.mark, "mark"),
    *_of_any_paper("me/collect", collect_forms.one, "collect"),
    path("me/collect", collect_forms.many, name="collect-many"),
    path("me/collections", collection_pages.every, name="my-collections"),
    path("me/collections/<int:collection_id>", collection_pages.show, name="collection"),
    path("me/collections/<int:collection_id>/rename", collection_pages.change, name="rename-collection"),
    path("me/collections/<int:collection_id>/delete", collection_pages.delete, name="delete-collection"),
    re_path(
        r"^me/collections/(?P<collection_id>[0-9]+)\.(?P<suffix>bib|ris|md)$",
        list_page.export,
        name="export-collection",
    ),
]
