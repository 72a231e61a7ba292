from django.contrib import admin
from django.urls import path

from digest.dashboard import mailbox

urlpatterns = [
    path("", admin.site.admin_view(mailbox.list_messages), name="mailbox"),
    path("<name>/", admin.site.admin_view(mailbox.show_message), name="mailbox-message"),
]
