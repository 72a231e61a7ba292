"""Find every input of the site from its routes, its forms and the API's description. Django must be set up first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch
from urllib.parse import urljoin, urlsplit

import lxml.html
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.contrib.auth.models import Group, User
from django.core.cache import cache
from django.db import transaction
from django.http import QueryDict
from django.test import Client
from django.urls import get_resolver, resolve
from django.utils import timezone

from accounts.access import key_of
from accounts.models import Subscriber, Topic
from accounts.tokens import Purpose, make_token
from digest.api.root import api
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_watch
from digest.labs.members import start_lab
from digest.labs.shortlist import put_on
from digest.membership.api_tokens import make_api_token
from digest.papers.models import Paper
from digest.reading_list.collecting import collect
from digest.web.input_limits import MAX_PATH, limit_of
from digest.web.reader_cookie import COOKIE

# Where an input stands: in the path, the query string, a posted form, or a JSON body.
PATH, QUERY, FORM, JSON = "path", "query", "form", "json"
_PART = re.compile(r"<(?:\w+:)?(\w+)>")
# A search's words, which its page passes on in a button or a hidden field.
_TYPED_EARLIER = ("interest", "author")
# Pages whose forms their routes alone do not show.
_BY_QUERY_STRING = ("/admin/papers/journalfeed/add/?pubmed",)
# What the rest of a request holds, so that the input under test is reached.
_VALID = {"email": "visitor@example.org", "q": "galaxies", "text": "galaxies", "name": "A name", "field": "A field"}


@dataclass(frozen=True)
class Input:
    method: str
    route: str
    place: str
    name: str
    limit: int = field(compare=False)
    # With <name> where the input is part of it.
    path: str = field(compare=False)
    others: dict[str, Any] = field(compare=False, default_factory=dict)
    # Whether people type it, unlike an id or a choice.
    is_typed: bool = field(compare=False, default=False)
    is_list: bool = field(compare=False, default=False)
    # The radio button or the like that is chosen with it.
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.method} /{self.route} {self.name} {self.variant}".strip()


class Asker:
    """A reader with one of everything, who is also the operator. Nothing that they ask for is kept."""

    def __init__(self) -> None:
        now = timezone.now()
        self.reader = Subscriber.objects.create(email="a@example.org", state="active", next_due_at=now)
        self.token = make_api_token(self.reader, "Benchmark", may_write=True)
        self.client = Client(raise_request_exception=False, HTTP_HOST="localhost")
        operator = User.objects.create_superuser("operator")
        self.client.force_login(operator)
        self.cookies = {"sessionid": self.client.cookies["sessionid"].value}
        self.cookies[COOKIE] = key_of(self.reader, Purpose.BROWSER)
        paper = Paper.objects.latest("pk")
        [collection] = collect(self.reader.pk, [paper], [], "A collection")
        lab = start_lab(self.reader, "A lab").lab
        put_on(lab, paper.pk)
        self.watch = add_row(unsaved_watch(self.reader, "interest", "galaxies"))
        self.parts = {
            "key": paper.key,
            "paper_id": paper.pk,
            "lab_id": lab.pk,
            "collection_id": collection.pk,
            "suffix": "bib",
            "watch_id": self.watch.pk,
            "token": make_token(Purpose.UNSUBSCRIBE, self.reader.pk),
        }
        rows = self.reader, Topic.objects.earliest("pk"), operator, Group.objects.create(name="A group")
        self.admin_ids = {str(row._meta.model_name): row.pk for row in rows}

    def path_of(self, route: str, but: str = "") -> str:
        parts = self.parts | {"object_id": next((pk for name, pk in self.admin_ids.items() if name in route), 1)}
        if route.startswith("/api/"):
            parts["paper_id"] = parts["key"]
        if "/following/" in route:
            parts["key"] = self.watch.key
        return _PART.sub(lambda part: f"<{but}>" if part[1] == but else str(parts.get(part[1], 1)), route)

    def ask(self, method: str, path: str, follow: bool = True, **options: Any) -> Any:
        """Redirects are followed, so that showing what was stored counts too."""
        cache.clear()
        self.client.cookies.clear()
        self.client.cookies.load(self.cookies)
        headers = {"Authorization": f"Bearer {self.token}"}
        with transaction.atomic():
            response = getattr(self.client, method.lower())(path, follow=follow, headers=headers, **options)
            transaction.set_rollback(True)
        return response


def find_inputs(asker: Asker) -> list[Input]:
    patterns = extract_views_from_urlpatterns(get_resolver().url_patterns)
    routes = dict.fromkeys(simplify_regex(str(pattern)) for _, pattern, _, _ in patterns)
    found = [one for route in routes if not route.startswith("/api/") for one in _of_page(asker, route)]
    for path in _BY_QUERY_STRING:
        for form in lxml.html.fromstring(asker.ask("GET", path).content).iter("form"):
            found += _of_form(form, path)
    # The first of equals stays, and a form knows more about its field than a view that reads it.
    return sorted(dict.fromkeys(sorted([*found, *_of_api(asker)], key=lambda one: not one.others)), key=str)


def _of_page(asker: Asker, route: str) -> Iterator[Input]:
    path = asker.path_of(route)
    for method, place in ("GET", QUERY), ("POST", FORM):
        for name in _PART.findall(route):
            yield Input(method, route[1:], PATH, name, MAX_PATH, asker.path_of(route, but=name))
        response, names = _noting_what_is_read(asker, method, path)
        for name in names:
            yield Input(method, route[1:], place, name, limit_of(name), path, is_typed=name == "q")
        if not response.streaming and b"<form" in response.content:
            page = lxml.html.fromstring(response.content)
            for form in page.iter("form"):
                yield from _of_form(form, path)
            for link in (link for link in page.iter("a") if link.get("href", "").startswith("?")):
                for name in QueryDict(urlsplit(link.get("href")).query):
                    yield Input("GET", route[1:], QUERY, name, limit_of(name), path)


def _noting_what_is_read(asker: Asker, method: str, path: str) -> tuple[Any, set[str]]:
    """For the fields that no form shows."""
    names = set()

    def read(fields: QueryDict, name: str) -> Any:
        names.add(name)
        return super(QueryDict, fields).__getitem__(name)

    with patch.object(QueryDict, "__getitem__", read):
        return asker.ask(method, path, follow=False), names


def _of_form(form: Any, page: str) -> Iterator[Input]:
    controls = [one for one in form.iter("input", "textarea", "select", "button") if one.get("name")]
    values = {name: value or _VALID.get(name, "") for name, value in form.form_values()}
    values |= {one.name: _VALID.get(one.name, "") for one in form.inputs if one.name not in values and _is_typed(one)}
    radios = {one.get("value"): {one.get("name"): one.get("value")} for one in controls if one.get("type") == "radio"}
    method, place = ("POST", FORM) if form.method == "POST" else ("GET", QUERY)
    for action in {form.get("action", ""), *form.xpath(".//@hx-post")}:
        path = urlsplit(urljoin(page, action)).path
        route = simplify_regex(resolve(path).route)[1:]
        for control in controls:
            name, is_typed = control.get("name"), _is_typed(control) or control.get("name") in _TYPED_EARLIER
            limit = int(control.get("maxlength") or limit_of(name))
            for variant, chosen in (radios if radios and is_typed else {"": {}}).items():
                yield Input(method, route, place, name, limit, path, values | chosen, is_typed, variant=variant)


def _is_typed(control: Any) -> bool:
    kinds = "text", "search", "email", "password", "url"
    return bool(control.tag == "textarea" or (control.tag == "input" and control.get("type", "text") in kinds))


def _of_api(asker: Asker) -> Iterator[Input]:
    description = api.get_openapi_schema()
    for address, operations in description["paths"].items():
        route = re.sub(r"\{(\w+)\}", r"<\1>", address)
        for method, operation in operations.items():
            shape = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
            body = description["components"]["schemas"][shape["$ref"].rpartition("/")[2]] if shape else {}
            valid = _VALID | {"kind": "interest", "liked": True, "is_same_day": True, "paper_ids": [asker.parts["key"]]}
            others = {name: valid[name] for name in body.get("required", ())}
            fields = [(one["in"], one["name"], one["schema"]) for one in operation["parameters"]]
            fields += [(JSON, name, schema) for name, schema in body.get("properties", {}).items()]
            for place, name, schema in fields:
                schema = schema.get("anyOf", [schema])[0]
                item = schema.get("items", schema)
                limit = MAX_PATH if place == PATH else item.get("maxLength", limit_of(""))
                path = asker.path_of(route, but=name)
                given = others if shape else {"q": _VALID["q"]}
                is_typed = item.get("type") == "string" and "format" not in item
                yield Input(method.upper(), route[1:], place, name, limit, path, given, is_typed, "items" in schema)
