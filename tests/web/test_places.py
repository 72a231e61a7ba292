from digest.labs.members import start_lab
from digest.labs.sharing import share
from digest.papers.models import Paper
from digest.reading_list.collecting import collect
from tests.support.pages import address_of, texts

PLACES = {
    "/me": ["For you"],
    "/me/editions": ["For you"],
    "/me/why": ["For you"],
    "/me/following": ["Following"],
    "/me/watches": ["Following"],
    "/me/saved": ["Papers", "All"],
    "/me/votes": ["Papers", "All"],
    "/me/collections": ["Papers", "Collections"],
    "/me/library": ["Papers", "Import"],
    "/me/papers": ["Papers", "Written by me"],
    "/me/settings": ["Settings", "Digest"],
    "/me/account": ["Settings", "Account"],
    "/me/tokens": ["Settings", "Tokens"],
    "/me/labs": ["Settings", "Start a lab"],
}
CURRENT = ".tabs [aria-current], .subtabs [aria-current]"


def test_each_page_belongs_to_one_of_four_places(reader, client):
    assert texts(client.get("/me"), ".tabs a") == ["For you", "Following", "Papers", "Settings"]
    assert {path: texts(client.get(path, follow=True), CURRENT) for path in PLACES} == PLACES


def test_a_member_has_a_fifth_place(reader, client):
    start_lab(reader, "Stellar group")
    page = client.get("/me/settings")
    assert texts(page, ".tabs a") == ["For you", "Following", "Papers", "Lab", "Settings"]
    assert address_of(page, "Start a lab") is None
    assert texts(client.get(address_of(page, "Lab"), follow=True), CURRENT) == ["Lab"]


def test_a_card_has_the_same_buttons_on_every_page(with_model, reader, client):
    member = start_lab(reader, "Stellar group")
    paper = Paper.objects.filter(title__icontains="galax").first()
    share(member, paper, "")
    collection = f"/me/collections/{collect(reader.pk, [paper], [], 'Thesis')[0].pk}"
    paths = "/", "/me", "/me/saved", "/me/labs", "/search?q=galaxy", f"/papers/{paper.key}", collection
    pages = [client.get(path, follow=True) for path in (*paths, f"{collection}/more")]
    pages.append(client.post("/search", {"q": paper.abstract}, follow=True))
    for page in pages:
        rows = {row.replace("Saved", "Save") for row in texts(page, "article .rating")}
        assert rows == {"More like this Less like this Save Collect Share"}, page.wsgi_request.path
    client.cookies.clear()
    assert set(texts(client.get("/"), "article .rating")) == {"More like this Less like this Save Collect"}
