"""A watch becomes one of the rows of a reader's list, which have more kinds and may want only the best few."""

import django.db.models.deletion
from django.db import migrations, models

KINDS = [
    ("interest", "A subject"),
    ("topic", "A topic"),
    ("search", "Exact words"),
    ("author", "An author"),
    ("draft", "The abstract of my draft"),
    ("citing", "Citations of my paper"),
]
CASCADE = django.db.models.deletion.CASCADE
SET_NULL = django.db.models.deletion.SET_NULL


class Migration(migrations.Migration):
    dependencies = [("watches", "0002_draft_vectors"), ("papers", "0013_citation_parts")]
    operations = [
        # The table keeps its name, so only Django's picture of it changes.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("watch", "watches_watch"),
                migrations.RenameModel("Watch", "Followed"),
                migrations.AlterModelOptions("followed", {}),
                migrations.AlterField("followed", "kind", models.CharField(choices=KINDS, max_length=10)),
                migrations.AlterField(
                    "followed",
                    "subscriber",
                    models.ForeignKey("accounts.subscriber", CASCADE, related_name="followed"),
                ),
            ]
        ),
        migrations.AddField(
            "followed", "topic", models.ForeignKey("accounts.topic", CASCADE, null=True, related_name="+")
        ),
        migrations.AddField(
            "followed", "paper", models.ForeignKey("papers.paper", SET_NULL, null=True, blank=True, related_name="+")
        ),
        migrations.AddField("followed", "is_every", models.BooleanField(default=True)),
        migrations.AddField("followed", "without", models.JSONField(default=list)),
        migrations.AddField("followed", "title", models.TextField(blank=True, default="")),
        migrations.AddField("followed", "authors", models.JSONField(default=list)),
        migrations.AddField("followed", "categories", models.JSONField(default=list)),
        migrations.AddField("catch", "printed_name", models.TextField(blank=True, default="")),
        migrations.AlterField(
            "catch",
            "watch",
            models.ForeignKey("watches.followed", CASCADE, null=True, related_name="catches", db_index=False),
        ),
        migrations.CreateModel(
            "Watch",
            fields=[],
            options={"verbose_name_plural": "watches", "proxy": True, "indexes": [], "constraints": []},
            bases=("watches.followed",),
        ),
    ]
