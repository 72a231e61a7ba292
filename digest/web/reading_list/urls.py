from django.urls import path, re_path

from digest.web import voting
from digest.web.reading_list import collection_pages, likes, list_page

urlpatterns = [
    path("me/votes", likes.votes, name="my-votes"),
    path("me/votes/<int:vote_id>/undo", voting.undo, name="undo-vote"),
    path("me/votes/clear", voting.clear, name="clear-votes"),
    path("me/likes.bib", likes.likes_as_bibtex, name="my-bibtex"),
    path("me/rate/<int:paper_id>", voting.vote, name="rate"),
    path("me/saved", list_page.show, name="my-reading-list"),
    re_path(r"^me/saved\.(?P<suffix>bib|ris)$", list_page.export, name="export-reading-list"),
    path("me/save/<int:paper_id>", list_page.save, name="save"),
    path("me/collections", collection_pages.show, name="my-collections"),
    path("me/collections/<int:collection_id>", collection_pages.show, name="collection"),
    path("me/collect", collection_pages.show, name="collect-many"),
]
