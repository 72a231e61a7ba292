import tomllib
from pathlib import Path
from typing import Any

from django.db import migrations, models


def add_topics(apps: Any, schema_editor: Any) -> None:
    topics = apps.get_model("accounts", "Topic").objects
    listed = tomllib.loads(Path(__file__).with_name("life_science_topics.toml").read_text(encoding="utf-8"))
    for one in listed["topic"]:
        topics.get_or_create(name=one["name"], defaults=one)
    for topic in topics.filter(name__in=listed["more_categories"]).exclude(categories=""):
        topic.categories = f"{topic.categories}, {listed['more_categories'][topic.name]}"[:500]
        topic.save()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_topic_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="topic",
            name="needs_source",
            field=models.CharField(
                blank=True, help_text="Such as biorxiv: it is then offered only while that source is on.", max_length=20
            ),
        ),
        migrations.AlterField(
            model_name="topic",
            name="categories",
            field=models.CharField(
                blank=True,
                help_text="Its listing and feed hold papers in any of these categories, such as: cs.CV, biorxiv.genetics",
                max_length=500,
            ),
        ),
        migrations.RunPython(add_topics, migrations.RunPython.noop),
    ]
