"""A reader's collections: the list of them, and each one's page."""

from dataclasses import replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.following.deleting_collections import delete_collection
from digest.reading_list.collecting import by_name, collection_named, rename, with_counts
from digest.rendering.wording import counted
from digest.web.pages import ask_first, page
from digest.web.reader_cookie import for_reader
from digest.web.reading_list.addresses import collection_or_404, filters_in
from digest.web.reading_list.list_page import list_shown


@for_reader
def every(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    name = request.POST.get("name", "")
    problem = ""
    if request.method == "POST":
        try:
            collection = collection_named(reader.pk, name)
            if collection.collected.exists():
                messages.info(request, "You have a collection of that name already. This is it.")
            return redirect("collection", collection.pk)
        except ValidationError as error:
            problem = error.messages[0]
    collections = by_name(with_counts(reader.collections.all()))
    followed = set(reader.collections.filter(rows__isnull=False).values_list("pk", flat=True))
    status = 400 if problem else 200
    return page(
        request, "papers/collections", status, collections=collections, followed=followed, name=name, problem=problem
    )


@require_safe
@for_reader
def show(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    collection = collection_or_404(reader, collection_id)
    return list_shown(request, reader, replace(filters_in(request, reader), collection=collection))


@for_reader
def change(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    collection = collection_or_404(reader, collection_id)
    name = request.POST.get("name", collection.name)
    problem = ""
    if request.method == "POST":
        try:
            rename(collection, name)
            return redirect("collection", collection.pk)
        except ValidationError as error:
            problem = error.messages[0]
    return page(request, "papers/rename", 400 if problem else 200, collection=collection, name=name, problem=problem)


@for_reader
def delete(request: HttpRequest, reader: Subscriber, collection_id: int) -> HttpResponse:
    collection = reader.collections.filter(pk=collection_id).first()
    if collection and request.method != "POST":
        count = collection.collected.count()
        stay = f"Its {counted(count, 'paper')} {'stays' if count == 1 else 'stay'} saved, and so do your notes."
        paragraphs = [stay if count else "It has no papers."]
        if row := collection.rows.first():
            paragraphs.append(f"You follow it, so its row of Following, {row.shown_name}, goes too.")
        heading = f"Delete “{collection.name}”?"
        return ask_first(request, heading, *paragraphs, button="Delete the collection", cancel="my-collections")
    if collection:
        delete_collection(collection)
    messages.success(
        request, "The collection is deleted. Its papers stay saved." if collection else "That collection is gone."
    )
    return redirect("my-collections")
