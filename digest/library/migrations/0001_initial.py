import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0003_pauses_and_erasure"),
        ("editions", "0002_imported_labels"),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.BinaryField(default=b"")),
                ("is_finished", models.BooleanField(db_index=True, default=False)),
                ("total", models.PositiveIntegerField(default=0)),
                ("added", models.PositiveIntegerField(default=0)),
                ("repeated", models.PositiveIntegerField(default=0)),
                ("problems", models.JSONField(default=list)),
                ("error", models.TextField(blank=True, help_text="Why the whole was given up.")),
                ("arxiv_is_down", models.BooleanField(default=False)),
                (
                    "subscriber",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="accounts.subscriber"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.CharField(max_length=20)),
                ("title", models.TextField(blank=True)),
                ("title_hash", models.BigIntegerField(db_index=True, default=0)),
                ("abstract", models.TextField(blank=True)),
                ("authors", models.JSONField(default=list)),
                ("year", models.PositiveSmallIntegerField(null=True)),
                ("venue", models.CharField(blank=True, max_length=500)),
                ("key", models.CharField(blank=True, db_index=True, max_length=200)),
                (
                    "label",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="item", to="editions.label"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="library.upload"
                    ),
                ),
            ],
        ),
    ]
