import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("membership", "0001_initial"),
        ("outbox", "0002_one_time_links"),
    ]

    operations = [
        migrations.AddField(
            model_name="confirmation",
            name="only_adds",
            field=models.BooleanField(default=False, help_text="A subscriber gains its interests and keeps all else."),
        ),
        migrations.CreateModel(
            name="OneTimeLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "delivery",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="link", to="outbox.delivery"
                    ),
                ),
            ],
        ),
    ]
