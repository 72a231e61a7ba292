import tomllib
from pathlib import Path
from typing import Any

from django.db import migrations


def add_topics(apps: Any, schema_editor: Any) -> None:
    topics = tomllib.loads(Path(__file__).with_name("curated_topics.toml").read_text(encoding="utf-8"))["topic"]
    model = apps.get_model("accounts", "Topic")
    model.objects.bulk_create(model(**{key: one[key] for key in ("field", "name", "description")}) for one in topics)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(add_topics, migrations.RunPython.noop)]
