from django.contrib import admin
from django.urls import include, path, re_path

from digest.api.root import api
from digest.dashboard.health import healthz
from digest.dashboard.metrics import metrics
from digest.web import about_pages
from digest.web.admin_login import throttled_login

urlpatterns = [
    path("", include("digest.web.urls")),
    path("about", about_pages.about, name="about"),
    path("help", about_pages.help_page, name="help"),
    path("privacy", about_pages.privacy, name="privacy"),
    path("logo", about_pages.logo, name="logo"),
    path("api/v1/", api.urls),
    path("metrics", metrics),
    re_path("^healthz/?$", healthz),
    path("admin/", include("digest.dashboard.urls")),
    path("admin/login/", throttled_login),
    path("admin/", admin.site.urls),
]
handler400 = "digest.web.pages.bad_request"
handler404 = "digest.web.pages.not_found"
handler403 = "digest.dashboard.pages.forbidden"
