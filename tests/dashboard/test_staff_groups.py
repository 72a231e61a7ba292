import lxml.html
import pytest
from django.contrib.auth.models import Group, User

from digest.dashboard.staff_groups import GROUPS, add_missing_groups
from tests.support.factories import make_reader, send_digests


def sign_in(client, *groups):
    user = User.objects.create_user("staff", is_staff=True)
    user.groups.set(Group.objects.filter(name__in=groups))
    client.force_login(user)


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.name)
def test_a_group_has_its_permissions_and_is_shown_no_link_that_it_cannot_open(sample_papers, smtp, client, group):
    assert Group.objects.get(name=group.name).permissions.count() == len(set(group.codenames.split()))
    make_reader().topics.add(1)
    send_digests()
    sign_in(client, group.name)
    waiting, seen = ["/admin/"], set()
    while waiting:
        page = client.get(path := waiting.pop(), follow=True)
        assert page.status_code == 200, path
        links = lxml.html.fromstring(page.text).xpath("//a/@href") if "html" in page["Content-Type"] else []
        for link in links:
            # One row of each list stands for all.
            kind = "".join(letter for letter in link.partition("?")[0] if not letter.isdigit())
            if link.startswith("/admin/") and kind not in seen:
                seen.add(kind)
                waiting.append(link)
    assert len(seen) > 5


def test_an_editor_sees_no_subscriber_and_is_told_which_group_would(db, client):
    sign_in(client, "Editor")
    refused = client.get("/admin/accounts/subscriber/")
    assert (refused.status_code, "List manager: imports" in refused.text) == (403, True)


def test_a_sites_own_edits_to_a_group_stay(db):
    Group.objects.get(name="Editor").permissions.clear()
    add_missing_groups()
    assert not Group.objects.get(name="Editor").permissions.exists()
