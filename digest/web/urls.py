from django.urls import path, re_path

from digest.web import front_page, mail_links

# The last three are in mail already sent, and must keep working.
urlpatterns = [
    path("", front_page.home, name="home"),
    path("subscribe", front_page.subscribe, name="subscribe"),
    path("subscribe/sent", front_page.check_your_inbox, name="check-your-inbox"),
    path("confirm/<token>", mail_links.confirm, name="confirm"),
    path("unsubscribe/<token>", mail_links.unsubscribe, name="unsubscribe"),
    re_path(r"^vote/(?P<token>[^/]+)/(?P<position>[0-9]{1,3})/(?P<choice>[a-z]{4})$", mail_links.vote, name="vote"),
]
