import lxml.html
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Subscriber

LIST = "email,Post?,Shirt\na@example.org,Yes I would,S\nb@example.org,No I would not,M\nc@example.org,,M\n"


def send(client, page, **more):
    form = lxml.html.fromstring(page.text).cssselect("#content form")[0]
    fields = {name: [] for name, _ in form.form_values()}
    for name, value in form.form_values():
        fields[name].append(value)
    return client.post(form.action, fields | more)


def test_ticked_answers_get_mail_once_a_preview_has_shown_them(admin_client):
    file = SimpleUploadedFile("list.csv", LIST.encode())
    page = admin_client.post("/admin/list/import/", {"file": file, "confirmed": "on"})
    page = send(admin_client, page, preview="ignoring", **{"chosen_answers-2": "Yes I would"})
    assert "(1 active, 1 pending, 1 unsubscribed)" in page.text
    with_blank = {"chosen_answers-2": ["Yes I would", ""]}
    page = send(admin_client, page, **with_blank)
    assert ("Nothing was imported yet" in page.text, Subscriber.objects.count()) == (True, 0)
    # lxml would send a ticked box with no value as "on", which no browser does.
    send(admin_client, page, **with_blank)
    assert [reader.state for reader in Subscriber.objects.order_by("email")] == ["active", "unsubscribed", "active"]
