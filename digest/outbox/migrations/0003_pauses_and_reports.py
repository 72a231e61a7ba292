import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_topic_rules"),
        ("outbox", "0002_one_time_links"),
    ]

    operations = [
        migrations.CreateModel(
            name="BounceMailbox",
            fields=[
                ("name", models.CharField(max_length=500, primary_key=True, serialize=False)),
                ("uid_validity", models.BigIntegerField(default=0)),
                ("last_uid", models.BigIntegerField(default=0)),
                ("next_read_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Pace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last_turn_at", models.DateTimeField(null=True)),
                (
                    "in_last_day",
                    models.PositiveIntegerField(default=0, help_text="As last counted, plus those sent since."),
                ),
                ("counted_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("cause", models.TextField()),
                ("next_trial_at", models.DateTimeField(help_text="None if only the operator can end it.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Refusal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reader_was",
                    models.CharField(
                        blank=True, help_text="Their state, if this marked them as bounced.", max_length=12
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("bad-address", "Bad Address"),
                            ("not-delivered", "Not Delivered"),
                            ("complaint", "Complaint"),
                        ],
                        max_length=20,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("received_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "bounce or complaint",
                "verbose_name_plural": "bounces and complaints",
            },
        ),
        migrations.AddField(
            model_name="delivery",
            name="attempted_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="provider_id",
            field=models.CharField(blank=True, max_length=255, null=True, verbose_name="provider's id"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("attempted_at__isnull", False)), fields=["attempted_at"], name="delivery_attempts"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("provider_id__isnull", False)), fields=["provider_id"], name="delivery_provider_ids"
            ),
        ),
        migrations.AddField(
            model_name="refusal",
            name="delivery",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="outbox.delivery"
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="delivery",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="reports",
                to="outbox.delivery",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(fields=("delivery", "kind"), name="one_report_of_a_kind"),
        ),
    ]
