import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_topic_rules"),
        ("editions", "0003_stale_sources"),
        ("papers", "0004_marks"),
    ]

    operations = [
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(max_length=2000)),
                ("ends_at", models.DateTimeField()),
            ],
        ),
        migrations.AlterField(
            model_name="pick",
            name="reason",
            field=models.CharField(
                choices=[
                    ("interest", "Interest"),
                    ("like", "Like"),
                    ("author", "Author"),
                    ("trending", "Trending"),
                    ("editor", "Editor"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["created_at", "is_imported", "liked", "paper"], name="labels_by_day"),
        ),
        migrations.AddField(
            model_name="edition",
            name="note",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="editions.note",
            ),
        ),
    ]
