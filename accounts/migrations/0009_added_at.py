from typing import Any

from django.db import migrations, models
from django.utils import timezone


def date_own_sign_ups(apps: Any, schema_editor: Any) -> None:
    """When an imported reader was added is not known, and the time of the upgrade stands in for it."""
    apps.get_model("accounts", "Subscriber").objects.filter(consent="mail").update(added_at=models.F("created_at"))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_removals")]
    operations = [
        migrations.AddField("subscriber", "added_at", models.DateTimeField(default=timezone.now, editable=False)),
        migrations.RunPython(date_own_sign_ups, migrations.RunPython.noop),
    ]
