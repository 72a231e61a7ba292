import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0003_word_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "paper",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="mark",
                        serialize=False,
                        to="papers.paper",
                    ),
                ),
                ("kind", models.CharField(choices=[("pinned", "Pinned"), ("hidden", "Hidden")], max_length=10)),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="sourcestate",
            name="newest_day",
            field=models.DateField(blank=True, help_text="The last day for which it listed papers.", null=True),
        ),
    ]
