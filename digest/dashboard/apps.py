from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class DashboardConfig(AppConfig):
    name = "digest.dashboard"

    def ready(self) -> None:
        from digest.dashboard.staff_groups import add_missing_groups

        # The last of the apps that have models, so every permission exists by then.
        post_migrate.connect(add_missing_groups, sender=apps.get_app_config("sessions"))
