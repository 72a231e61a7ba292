from typing import Any

from django.db import migrations

from accounts.curated_topics import CURATED_TOPICS


def add_topics(apps: Any, schema_editor: Any) -> None:
    topic = apps.get_model("accounts", "Topic")
    topic.objects.bulk_create(
        topic(field=field, name=name, description=description)
        for field, topics in CURATED_TOPICS.items()
        for name, description in topics.items()
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(add_topics, migrations.RunPython.noop)]
