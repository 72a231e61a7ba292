"""What happens on the site that make_sample.py saves. It is written against the latest release, not today's code."""

import email
import json
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from digest.jobs.stages import WRITERS
from django.contrib.auth.models import Group, Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from accounts.access import key_of
from accounts.models import Subscriber, Topic
from accounts.tokens import Purpose, make_token
from digest.demo import sample_papers
from digest.editions.alerts import queue_alerts
from digest.editions.models import Claim, Hold
from digest.jobs import heartbeats
from digest.jobs.models import Alert
from digest.labs.models import Invitation, Member
from digest.labs.posting import compose_next_post, send_next_post
from digest.library.reading_uploads import read_next_batch
from digest.library.zotero import sync_next_library
from digest.membership.models import OneTimeLink
from digest.outbox.models import BounceMailbox, Pace, Refusal
from digest.outbox.sender import drain
from digest.papers.embedding import embed_next_papers
from digest.papers.models import Alias, Development, JournalFeed, Paper
from digest.papers.topic_index import refile_next
from digest.plumbing.setbacks import WHOLE, Work, put_off
from digest.trends.citation_counts import count_next_citations
from digest.trends.renown import update_renown
from digest.watches.catching import check_next_watches
from digest.watches.citers import ask_for_next_citers
from digest.watches.models import Watch
from tests.support.bounces import bounce_of
from tests.support.pages import address_of, texts
from tests.support.web_server import Reply, feed_item, feed_reply

PAPERS = [1, 2, 3, 4, 5, 11, 12, 13, 14, 21, 22, 23, 31, 32, 33, 41, 42, 43, 51, 52, 53, 61, 71, 72]
LIBRARY = "@article{a, title={Notes on Imaginary Qubits}, author={Fictive, Zoë}, year=2019}\n@book{b, year=1}"
DRAFT = (
    "Sourdough starters keep their yeasts for decades. We follow the yeasts and lactic bacteria of forty sourdough "
    "starters through a year of feeding, and find that the flour decides which strains survive."
)
JOURNAL = {
    "Yeasts and Lactic Bacteria of Old Sourdough Starters": "Bakers prize old starters. We find that the flour decides "
    "which strains of yeasts and lactic bacteria survive in sourdough starters.",
    "Tardigrades Survive a Second Drying": "Dried twice, most tardigrades wake again.",
}
CITER = {"doi": "https://doi.org/10.1000/citer", "title": "Knots Revisited", "publication_date": "2026-03-24"}
ZOTERO_KEY = "OnlyForTests000000000000"
ZOTERO = {
    "/keys/current": {"userID": 7, "access": {"user": {"library": True}}},
    "/users/7/collections": [{"data": {"key": "THESIS", "name": "Thesis"}}, {"data": {"key": "MISC", "name": "Misc"}}],
    "/users/7/items/top": [
        {"data": {"key": key, "itemType": "journalArticle", "title": title, "collections": [collection]}}
        for key, title, collection in [
            ("ITEM1", "A History of Imaginary Bread", "THESIS"),
            ("ITEM2", "Rye in Fictional Climates", "THESIS"),
            ("ITEM3", "A Paper That Was Not Chosen", "MISC"),
        ]
    ],
}


def browser():
    return Client(headers={"Host": "papers.example.org"})


def reader(name):
    return Subscriber.objects.get(email=f"{name}@example.org")


def signed_in(name, browser_name=""):
    client = browser()
    client.cookies["reader"] = key_of(reader(name), Purpose.BROWSER, browser_name)
    return client


def paper(number):
    return Paper.objects.get(key=f"sample-{number:02}")


def add_readers(names, *options, size=2):
    rows = "".join(f"{name}@example.org,Zoë {name},galaxy formation,{size}\n" for name in names)
    Path("list.csv").write_text(f"email,name,interests,papers_per_digest\n{rows}", encoding="utf-8")
    call_command("import_subscribers", "list.csv", *options)


def send(kind):
    """Names each new mail after its recipient and its kind."""
    if kind == "digest":
        call_command("send_digests", "--all")
    drain(WRITERS)
    for path in sorted(Path("data/mailbox").glob("*.eml")):
        recipient = email.message_from_bytes(path.read_bytes())["To"].partition("@")[0]
        path.rename(f"sample/mail/{recipient}-{kind}.eml")


def finish(*stages):
    for stage in stages:
        while stage():
            pass


def fill(services):
    """Returns what readers keep outside the site."""
    operator = open_site()
    kept = sign_up_and_vote()
    stop_and_move(operator)
    kept["lena"] = use_my_page(services)
    watch(services)
    kept["lena"] |= start_lab(services)
    share_and_take_back()
    queue_behind_a_pause(services)
    leave_work_undone(operator, services)
    return kept


def open_site():
    lines = sample_papers.SAMPLES.read_text(encoding="utf-8").splitlines()
    sample_papers.SAMPLES = Path("papers.jsonl")
    sample_papers.SAMPLES.write_text("\n".join(lines[number - 1] for number in PAPERS), encoding="utf-8")
    sample_papers.load_samples()
    finish(refile_next)
    Alias.objects.create(key="sample-01-draft", paper=paper(1))
    editor = User.objects.create_user("editor", is_staff=True)
    editor.groups.add(Group.objects.get(name="Editor"))
    editor.user_permissions.add(Permission.objects.get(codename="view_logentry"))
    operator = browser()
    operator.force_login(User.objects.create_superuser("admin", password="only-for-tests"))
    operator.post("/admin/mark/", {"paper": "sample-61", "action": "pin"})
    operator.post("/admin/mark/", {"paper": "sample-72", "action": "hide", "agreed": "1"})
    operator.post("/admin/note/", {"text": "Welcome to the spring term."})
    return operator


def sign_up_and_vote():
    ada = browser()
    choices = {"interests": "galaxy formation\nnot LLMs", "mutes": "survey, cs.CL", "trending_dial": 40}
    choices |= {"topics": [Topic.objects.get(name="Robotics").pk], "weekday": 4, "hour": 17, "timezone": "Asia/Tokyo"}
    ada.post("/subscribe", choices | {"email": "ada@example.org"})
    browser().post("/subscribe", {"email": "pending@example.org", "interests": "protein design", "hour": 6})
    send("confirmation")
    ada.post(f"/confirm/{make_token(Purpose.CONFIRM, 1)}")
    ada.post("/me/interests", {"interest": "I study how proteins fold, misfold, and bind to one another"})
    for number, choice in ((11, "more"), (31, "more"), (71, "less")):
        ada.post(f"/me/rate/{paper(number).pk}", {"choice": choice})
    ada.post(f"/me/follow/{paper(1).pk}", {"name": "N. Notional"})
    Path("library.bib").write_text(LIBRARY, encoding="utf-8")
    call_command("import_library", "ada@example.org", "library.bib")
    Paper.objects.filter(key="sample-11").update(code_url="https://code.example.org/rolling-memory")
    Development.objects.create(paper=paper(11), kind="code")
    add_readers(["active", "bounced", "unsubscribed"], "--confirmed")
    # Back after three weeks, so that the digest has a link for catching up.
    three_weeks_ago = timezone.now() - timedelta(weeks=3)
    Subscriber.objects.filter(pk=reader("active").pk).update(last_sequence=1, last_served_at=three_weeks_ago)
    send("digest")
    browser().post("/sign-in", {"email": "ada@example.org"})
    send("sign-in")

    retired_feed = address_of(ada.get("/me/account"), "/feeds/private/")
    ada.post("/me/feed/reset")
    feed = address_of(ada.get("/me/account"), "/feeds/private/")
    return {"cookies": {"reader": ada.cookies["reader"].value}, "feed": feed, "retired_feed": retired_feed}


def stop_and_move(operator):
    add_readers(["paused", "erased", "moving", "maiden", "removed"], "--confirmed")
    for name in ("paused", "moving", "maiden"):
        signed_in(name).post("/me/pause", {"until": "2026-06-01"})
    signed_in("erased").post("/me/delete")
    signed_in("unsubscribed").post("/me/leave")
    removal = {"action": "unsubscribe", "_selected_action": reader("removed").pk, "agreed": "1"}
    operator.post("/admin/accounts/subscriber/", removal)
    signed_in("moving").post("/me/address", {"email": "moved@example.org"})
    signed_in("maiden").post("/me/address", {"email": "married@example.org"})
    send("new-address")
    browser().post(f"/new-address/{make_token(Purpose.NEW_ADDRESS, OneTimeLink.objects.latest('pk').pk)}")
    send("old-address")
    Path("bounce.eml").write_bytes(bounce_of(Path("sample/mail/bounced-digest.eml").read_bytes()))
    call_command("read_bounces", "bounce.eml")
    add_readers(["invited"])
    send("invitation")


def use_my_page(services):
    add_readers(["lena", "wei"], "--confirmed", size=1)
    lost = signed_in("lena", "lost")
    kept = {"signed_out_cookies": {"reader": lost.cookies["reader"].value}}
    lost.post("/sign-out")
    lena = signed_in("lena", "laptop")
    kept["cookies"] = {"reader": lena.cookies["reader"].value}
    browser().post("/sign-in", {"email": "lena@example.org", "next": "/me/saved"})
    send("sign-in")

    lena.post(f"/me/save/{paper(21).pk}", {"note": "For chapter two"})
    lena.post(f"/me/save/{paper(22).pk}", {"is_read": "1"})
    for name, rights in (("reading_token", {}), ("writing_token", {"may_write": "1"}), ("revoked_token", {})):
        [kept[name]] = texts(lena.post("/me/tokens", {"name": name, **rights}), "#token")
    lena.post("/me/tokens", {"revoke": reader("lena").api_tokens.latest("pk").pk})
    browser().get("/api/v1/me/watches", headers={"Authorization": f"Bearer {kept['reading_token']}"})

    services.answer = lambda request: Reply(json.dumps(ZOTERO[request.path]), headers={"Last-Modified-Version": "3"})
    lena.post("/me/zotero", {"key": ZOTERO_KEY})
    lena.post("/me/zotero/collections", {"collections": "THESIS"})
    finish(sync_next_library, read_next_batch)
    signed_in("wei").post("/me/zotero", {"key": ZOTERO_KEY})
    signed_in("wei").post("/me/zotero/collections")
    services.script(Reply("Forbidden", 403))
    finish(sync_next_library)
    send("zotero")
    return kept | {"zotero_key": ZOTERO_KEY}


def add_watch(name, kind, text, **options):
    signed_in(name).post("/me/watches", {"kind": kind, "text": text, "add": "1", **options})


def fetch_journal(services, abstracts):
    items = [
        feed_item(title, f"https://journal.example.org/{title.split()[0]}", f"<description>{abstract}</description>")
        for title, abstract in abstracts.items()
    ]
    services.script(feed_reply(*items))
    JournalFeed.objects.update_or_create(name="Journal of Examples", defaults={"url": services.url, "is_on": True})
    call_command("fetch_papers", "--source", "feeds")
    # So that no later site asks this port.
    JournalFeed.objects.update(is_on=False)
    finish(check_next_watches, queue_alerts)


def watch(services):
    add_watch("lena", "draft", DRAFT)
    add_watch("lena", "search", "tardigrades", same_day="1")
    add_watch("lena", "citing", "10.1000/knots")
    add_watch("lena", "author", "Nobody Yet")
    add_watch("lena", "interest", "glacier retreat")
    fetch_journal(services, JOURNAL)
    send("alert")
    work = CITER | {"id": "https://openalex.org/W1", "authorships": [], "cited_by_count": 4}
    services.script(json.dumps({"meta": {}, "results": [work]}))
    finish(ask_for_next_citers, count_next_citations, embed_next_papers)
    update_renown()


def join(name):
    signed_in("lena").post("/me/labs/1/people", {"addresses": f"{name}@example.org"})
    browser().post(f"/join/{make_token(Purpose.LAB_INVITATION, Invitation.objects.latest('pk').pk)}")


def member(name):
    return Member.objects.get(subscriber=reader(name))


def share(name, number, comment):
    signed_in(name).post(f"/me/share/{paper(number).pk}", {"lab": 1, "comment": comment})


def set_up_chat(services, interests, hook):
    signed_in("lena").post("/me/labs/1/chat", {"interests": interests, "webhook": f"{services.url}/hooks/{hook}"})
    finish(compose_next_post)


def start_lab(services):
    lena = signed_in("lena")
    lena.post("/me/labs", {"name": "Bread Lab"})
    add_readers(["former"], "--confirmed", size=1)
    for name in ("wei", "former", "vanished"):
        join(name)
    # It has no name, so the lab sees its address. It gets no digest.
    signed_in("vanished").post("/me/pause", {"until": "2026-06-01"})
    lena.post("/me/labs/1/people", {"addresses": "newcomer@example.org, unsubscribed@example.org"})
    send("lab-invitation")
    services.script("ok")
    set_up_chat(services, "galaxy formation", "first")
    finish(send_next_post)

    def feed_of(name):
        return address_of(signed_in(name).get("/me/labs/1/people"), "/feeds/labs/")

    retired = feed_of("lena")
    lena.post("/me/labs/1/change", {"reset_feed": "1"})
    return {"lab_feed": feed_of("lena"), "retired_lab_feeds": [retired, feed_of("former")]}


def share_and_take_back():
    share("lena", 41, "See the second table")
    share("lena", 42, "A hasty remark")
    share("vanished", 43, "Words of someone who has gone")
    signed_in("wei").post(f"/me/labs/1/papers/{paper(41).pk}", {"shortlist": "1"})
    send("digest")
    share("lena", 42, "A considered remark")
    signed_in("former").post(f"/me/labs/members/{member('former').pk}/remove")
    signed_in("vanished").post("/me/delete")


def queue_behind_a_pause(services):
    call_command("sending", "pause")
    add_readers(["queued", "late", "ousted"], "--confirmed")
    join("late")
    join("ousted")
    share("lena", 51, "A remark that was taken back")
    with suppress(CommandError):  # It composes the digests, and then says that sending is paused.
        call_command("send_digests", "--all")
    lena = signed_in("lena")
    lena.post(f"/me/labs/members/{member('ousted').pk}/remove")
    lena.post(f"/me/labs/1/papers/{paper(51).pk}", {"unshare": "1"})
    lena.post("/me/labs/1/people", {"addresses": "awaited@example.org"})
    add_watch("wei", "search", "axolotls", same_day="1")
    fetch_journal(services, {"Axolotls Regrow a Third Limb": "Young axolotls do it faster."})
    set_up_chat(services, "video generation", "second")


def leave_work_undone(operator, services):
    services.script(Reply("Gone", 404))
    with suppress(CommandError):
        call_command("fetch_papers", "--source", "arxiv")
    operator.post("/admin/list/import/", {"file": SimpleUploadedFile("list.csv", b"email\npreviewed@example.org\n")})
    items = {
        Work.COMPOSING: reader("paused"),
        Work.EMBEDDING: paper(53),
        Work.CHECKING: Watch.objects.get(kind="author"),
    }
    for work, item in items.items():
        put_off(work, item.pk, ValueError("a sample fault"))
    put_off("trends", WHOLE, ValueError("a sample fault"))
    heartbeats.note("mail")
    # These would take a failing mail server, a mailbox, or a worker that is killed.
    Alert.objects.create(key="paused")
    BounceMailbox.objects.create(name="bounces@mail.example.org", uid_validity=1, last_uid=12)
    Claim.objects.update_or_create(seat=0, defaults={"first_id": 1, "last_id": 2})
    Hold.objects.create(pk=1)
    Pace.objects.create(pk=1, last_turn_at=timezone.now(), in_last_day=9, counted_at=timezone.now())
    Refusal.objects.create()
