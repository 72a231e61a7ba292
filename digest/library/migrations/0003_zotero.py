import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0008_removals"),
        ("library", "0002_shared_likes"),
    ]

    operations = [
        migrations.CreateModel(
            name="ZoteroLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("user_id", models.BigIntegerField()),
                ("sealed_key", models.TextField(blank=True)),
                ("collections", models.JSONField(default=list)),
                ("chosen", models.JSONField(default=list)),
                ("version", models.BigIntegerField(default=0)),
                ("synced_at", models.DateTimeField(null=True)),
                ("next_sync_at", models.DateTimeField(db_index=True, null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "subscriber",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="zotero", to="accounts.subscriber"
                    ),
                ),
                (
                    "upload",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="zotero", to="library.upload"
                    ),
                ),
            ],
        ),
    ]
