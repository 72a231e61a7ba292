from django.urls import URLPattern, include, path, re_path

from digest.web import (
    asking_the_operator,
    atom_feeds,
    confirming,
    edition_page,
    figures,
    front_page,
    mail_links,
    mail_votes,
    matches_page,
    paper_page,
    search_page,
    signing_in,
    signing_up,
    webhooks,
)
from digest.web.labs import lab_page, people
from digest.web.sso import linking, round_trip


def _buttons_of_a_pick(position: str) -> list[URLPattern]:
    start = rf"^vote/(?P<token>[^/]+)/(?P<position>{position})"
    return [
        re_path(rf"{start}/save$", mail_votes.save, name="save-from-mail"),
        re_path(rf"{start}/(?P<choice>[a-z]{{4}})$", mail_votes.vote, name="vote"),
        re_path(rf"{start}/share$", lab_page.share_from_mail),
    ]


urlpatterns = [
    path("", front_page.home, name="home"),
    path("subscribe", signing_up.subscribe, name="subscribe"),
    path("subscribe/sent", signing_up.check_your_inbox, name="check-your-inbox"),
    path("preview", signing_up.show_preview, name="preview"),
    path("ask", asking_the_operator.ask, name="ask"),
    path("search", search_page.results, name="search"),
    path("search/<slug:key>", search_page.held_results, name="held-search"),
    path("papers/<path:key>", paper_page.show, name="paper"),
    path("bibtex/<path:key>", paper_page.bibtex, name="bibtex"),
    path("robots.txt", front_page.robots, name="robots"),
    path("sign-in", signing_in.ask, name="sign-in"),
    path("sign-in/sent", signing_in.sent, name="sign-in-sent"),
    path("sign-out", signing_in.sign_out, name="sign-out"),
    path("sso/start", round_trip.start, name="sso-start"),
    # Operators have registered this one with their providers.
    path("sso/return", round_trip.come_back, name="sso-return"),
    path("sso/link", linking.link, name="sso-link"),
    path("sso/sent", linking.sent, name="sso-sent"),
    # These are in mail already sent and in feed readers, and must keep working.
    path("confirm/<token>", confirming.confirm, name="confirm"),
    path("unsubscribe/<token>", mail_links.unsubscribe, name="unsubscribe"),
    path("stop-alerts/<token>", mail_links.stop_alerts, name="stop-alerts"),
    *_buttons_of_a_pick("[0-9]{1,3}"),
    # A web copy with very many catches.
    *_buttons_of_a_pick("[0-9]{4,5}"),
    re_path(r"^figures/(?P<name>[\w.-]{1,40})$", figures.image, name="figure"),
    path("ask/<token>", asking_the_operator.ask_from_mail, name="ask-from-mail"),
    path("join/<token>", people.join, name="join-lab"),
    path("feeds/labs/<key>.atom", atom_feeds.of_lab, name="lab-feed"),
    path("edition/<token>", edition_page.web_copy, name="edition"),
    path("edition/<token>/matches/<int:number>", matches_page.show, name="matches"),
    path("edition/<token>/catch-up", matches_page.catch_up, name="catch-up"),
    path("sign-in/<token>", signing_in.follow_link, name="sign-in-link"),
    path("sso/confirm/<token>", linking.confirm, name="sso-confirm"),
    path("new-address/<token>", signing_in.confirm_new_address, name="new-address"),
    path("anymail/<slug:provider>/tracking/", webhooks.tracking, name="mail-events"),
    path("feeds/papers.atom", atom_feeds.public, name="feed"),
    path("feeds/topics/<int:topic_id>.atom", atom_feeds.public, name="topic-feed"),
    path("feeds/private/<key>.atom", atom_feeds.private, name="private-feed"),
    path("", include("digest.web.my_page.urls")),
    path("", include("digest.web.reading_list.urls")),
    path("", include("digest.web.labs.urls")),
]
