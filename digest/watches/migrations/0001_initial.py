import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0008_removals"),
        ("outbox", "0006_alter_delivery_kind"),
        ("papers", "0011_renown"),
    ]

    operations = [
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("interest", "A subject"),
                            ("search", "Exact words"),
                            ("author", "An author"),
                            ("draft", "The abstract of my draft"),
                            ("citing", "Citations of my paper"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField()),
                ("is_same_day", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_to", models.BigIntegerField(default=0)),
                ("next_ask_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveSmallIntegerField(default=1)),
                (
                    "subscriber",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to="accounts.subscriber"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "watches",
            },
        ),
        migrations.CreateModel(
            name="Catch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("caught_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("sentence", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="catches",
                        to="outbox.delivery",
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="papers.paper"),
                ),
                (
                    "watch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="catches",
                        to="watches.watch",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "catches",
                "constraints": [models.UniqueConstraint(fields=("watch", "paper"), name="one_catch_a_paper")],
            },
        ),
    ]
