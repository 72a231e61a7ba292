import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_pauses_and_erasure"),
        ("papers", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Filing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="FilingProgress",
            fields=[
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="accounts.topic",
                    ),
                ),
                ("rule", models.TextField()),
                ("next_paper", models.BigIntegerField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="paper",
            name="papers_pape_listed__2d493f_idx",
        ),
        migrations.AddField(
            model_name="paper",
            name="title_hash",
            field=models.BigIntegerField(db_index=True, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="paper",
            name="vector_batch",
            field=models.PositiveIntegerField(db_index=True, default=0, editable=False),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(fields=["listed_on", "published", "id", "upvotes"], name="papers_for_listings"),
        ),
        migrations.AddField(
            model_name="filing",
            name="paper",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="filings", to="papers.paper"
            ),
        ),
        migrations.AddField(
            model_name="filing",
            name="topic",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.topic"
            ),
        ),
        migrations.AddConstraint(
            model_name="filing",
            constraint=models.UniqueConstraint(fields=("topic", "paper"), name="one_filing_a_topic"),
        ),
    ]
