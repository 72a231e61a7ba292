import re
from typing import Any

import django.utils.timezone
from django.db import migrations, models


def drop_what_is_no_text(apps: Any, schema_editor: Any) -> None:
    """SQLite took the NULs and lone surrogates that Zotero's JSON can spell."""

    def cleaned(texts: list[str]) -> list[str]:
        return [re.sub("[\0\ud800-\udfff]", "", text) for text in texts]

    for link in apps.get_model("library", "ZoteroLink").objects.using(schema_editor.connection.alias):
        link.collections = list(map(cleaned, link.collections))
        link.chosen = cleaned(link.chosen)
        link.save(update_fields=["collections", "chosen"])


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0003_zotero"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeyTrial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("whose", models.BigIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="fingerprint",
            field=models.CharField(blank=True, default="", max_length=16),
        ),
        migrations.AddField(
            model_name="zoterolink",
            name="lost",
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(drop_what_is_no_text, migrations.RunPython.noop),
    ]
