import tomllib
from pathlib import Path
from typing import Any

from django.db import migrations


def add_rules(apps: Any, schema_editor: Any) -> None:
    topics = apps.get_model("accounts", "Topic").objects
    for one in tomllib.loads(Path(__file__).with_name("curated_topics.toml").read_text(encoding="utf-8"))["topic"]:
        topics.filter(name=one["name"]).update(categories=one["categories"], keywords=one.get("keywords", ""))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_pauses_and_erasure")]
    operations = [migrations.RunPython(add_rules, migrations.RunPython.noop)]
