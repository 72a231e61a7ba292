from django.contrib import admin
from django.urls import path

from digest.dashboard import actions, mailbox

urlpatterns = [
    path("mailbox/", admin.site.admin_view(mailbox.list_messages), name="mailbox"),
    path("mailbox/<name>/", admin.site.admin_view(mailbox.show_message), name="mailbox-message"),
    path("sending/", admin.site.admin_view(actions.switch_sending), name="sending"),
]
