from importlib import import_module
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def fill_in(apps: Any, schema_editor: Any) -> None:
    papers = apps.get_model("papers", "Paper").objects
    papers.update(
        stored_at=models.F("revised_at"),
        source=models.Case(models.When(version__gt=0, then=models.Value("arxiv")), default=models.Value("")),
    )
    if schema_editor.connection.vendor == "sqlite":
        # Adding those columns has rebuilt the table without its triggers.
        for statement in import_module("digest.papers.migrations.0003_word_index").SQLITE:
            if statement.startswith("CREATE TRIGGER"):
                schema_editor.execute(statement.replace("TRIGGER", "TRIGGER IF NOT EXISTS"), params=None)


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0004_marks"),
    ]

    operations = [
        migrations.CreateModel(
            name="JournalFeed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Such as the journal's.", max_length=80, unique=True)),
                ("url", models.CharField(max_length=2000, unique=True, verbose_name="address")),
                (
                    "categories",
                    models.CharField(
                        blank=True,
                        help_text="Given to its papers, so that topics list them and readers can mute them. Such as: q-bio.NC",
                        max_length=200,
                    ),
                ),
                ("is_on", models.BooleanField(default=True, verbose_name="fetched")),
            ],
        ),
        migrations.AddField(
            model_name="paper",
            name="doi",
            field=models.CharField(
                blank=True, help_text="Of the published version.", max_length=200, verbose_name="DOI"
            ),
        ),
        migrations.AddField(
            model_name="paper",
            name="is_withdrawn",
            field=models.BooleanField(default=False, verbose_name="withdrawn"),
        ),
        migrations.AddField(
            model_name="paper",
            name="link",
            field=models.URLField(blank=True, help_text="Its page, as a feed gave it.", max_length=500),
        ),
        migrations.AddField(
            model_name="paper",
            name="looked_up_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="paper",
            name="source",
            field=models.CharField(blank=True, help_text="The one whose wording it has.", max_length=20),
        ),
        migrations.AddField(
            model_name="paper",
            name="standing",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Preprint"), (1, "Accepted"), (2, "Published")], default=0
            ),
        ),
        migrations.AddField(
            model_name="paper",
            name="stored_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="paper",
            name="venue",
            field=models.CharField(blank=True, help_text="Its journal, conference or preprint server.", max_length=500),
        ),
        migrations.AlterField(
            model_name="paper",
            name="version",
            field=models.PositiveSmallIntegerField(default=0, help_text="The preprint server's; 0 if not seen on one."),
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
                (
                    "paper",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="papers.paper"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Development",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("withdrawn", "Withdrawn"), ("published", "Published"), ("code", "Code")],
                        max_length=10,
                    ),
                ),
                ("noticed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "paper",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="developments",
                        to="papers.paper",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("paper", "kind"), name="one_development_a_kind")],
            },
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
