from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def mark_uploads(apps: Any, schema_editor: Any) -> None:
    """Entries that were counted as repeats were not kept, and cannot be brought back."""
    apps.get_model("library", "Upload").objects.filter(repeated__gt=0).update(lacks_repeats=True)


class Migration(migrations.Migration):
    dependencies = [
        ("editions", "0007_readings"),
        ("library", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="lacks_repeats",
            field=models.BooleanField(
                default=False, help_text="It has no items for the papers that were rated before."
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="label",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="editions.vote"
            ),
        ),
        migrations.RunPython(mark_uploads, migrations.RunPython.noop),
    ]
