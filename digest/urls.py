from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("digest.web.urls")),
    path("admin/mailbox/", include("digest.dashboard.urls")),
    path("admin/", admin.site.urls),
]
handler400 = "digest.web.pages.bad_request"
handler404 = "digest.web.pages.not_found"
