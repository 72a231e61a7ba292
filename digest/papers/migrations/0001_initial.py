import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="EncoderState",
            fields=[
                ("model", models.CharField(max_length=500, primary_key=True, serialize=False)),
                ("device", models.CharField(blank=True, max_length=40)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="FittedSpace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(max_length=100)),
                ("arrays", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="SourceState",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("checkpoint", models.JSONField(blank=True, default=dict)),
                ("next_fetch_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("fetching_since", models.DateTimeField(blank=True, null=True)),
                ("succeeded_at", models.DateTimeField(blank=True, null=True)),
                ("error", models.TextField(blank=True, help_text="Why the last fetch failed; empty if it did not.")),
            ],
            options={
                "verbose_name": "source",
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("host", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("taken_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="FetchProblem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(max_length=40)),
                ("message", models.CharField(max_length=500)),
                ("seen_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("source", "message"), name="one_row_a_problem")],
            },
        ),
        migrations.CreateModel(
            name="Paper",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField()),
                ("abstract", models.TextField(blank=True)),
                ("categories", models.JSONField(blank=True, default=list)),
                ("vector", models.BinaryField(default=b"")),
                ("vector_model", models.CharField(blank=True, editable=False, max_length=500)),
                (
                    "key",
                    models.CharField(
                        help_text="An arXiv id has no version here.", max_length=200, unique=True, verbose_name="id"
                    ),
                ),
                ("authors", models.JSONField(blank=True, default=list)),
                (
                    "version",
                    models.PositiveSmallIntegerField(default=0, help_text="arXiv's version; 0 if not seen on arXiv."),
                ),
                ("published", models.DateField()),
                (
                    "listed_on",
                    models.DateField(help_text="The day it was news: announced, or first featured on Hugging Face."),
                ),
                (
                    "revised_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When anything but its counts last changed."
                    ),
                ),
                ("is_sample", models.BooleanField(default=False, verbose_name="fictional sample")),
                ("featured_on", models.DateField(blank=True, null=True)),
                ("upvotes", models.PositiveIntegerField(default=0)),
                ("comments", models.PositiveIntegerField(default=0)),
                ("stars", models.PositiveIntegerField(default=0)),
                ("code_url", models.URLField(blank=True, max_length=500)),
                ("project_url", models.URLField(blank=True, max_length=500)),
                ("organisation", models.CharField(blank=True, max_length=500)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["listed_on", "upvotes"], name="papers_pape_listed__2d493f_idx"),
                    models.Index(fields=["vector_model", "listed_on"], name="papers_pape_vector__988c0a_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Popularity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("upvotes", models.PositiveIntegerField()),
                ("comments", models.PositiveIntegerField()),
                ("stars", models.PositiveIntegerField()),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="history", to="papers.paper"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("paper", "day"), name="one_popularity_a_day")],
            },
        ),
    ]
