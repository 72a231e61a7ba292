from typing import Any

from django.db import migrations, models


def date_invitations(apps: Any, schema_editor: Any) -> None:
    invitations = apps.get_model("outbox", "Delivery").objects.filter(kind="invitation")
    latest = invitations.filter(subscriber=models.OuterRef("pk")).order_by("-pk").values("created_at")[:1]
    invited = apps.get_model("accounts", "Subscriber").objects.filter(pk__in=invitations.values("subscriber"))
    invited.update(invited_at=models.Subquery(latest))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0009_added_at"), ("outbox", "0001_initial")]
    operations = [
        migrations.AddField("subscriber", "invited_at", models.DateTimeField(blank=True, editable=False, null=True)),
        migrations.AddField("subscriber", "claimed_at", models.DateTimeField(blank=True, editable=False, null=True)),
        migrations.RunPython(date_invitations, migrations.RunPython.noop),
    ]
