"""Each followed author becomes a row of the reader's list that wants the best few."""

from typing import Any

from django.db import migrations


def copy_follows(apps: Any, schema_editor: Any) -> None:
    followed = apps.get_model("watches", "Followed")
    follows = apps.get_model("editions", "Follow").objects.order_by("pk")
    rows = (
        followed(kind="author", is_every=False, text=one.pop("name"), **one)
        for one in follows.values("subscriber_id", "name", "paper_id", "title", "authors", "categories")
    )
    followed.objects.bulk_create(rows, batch_size=500)


def copy_back(apps: Any, schema_editor: Any) -> None:
    follow = apps.get_model("editions", "Follow")
    rows = apps.get_model("watches", "Followed").objects.filter(kind="author", is_every=False)
    values = rows.values("subscriber_id", "text", "paper_id", "title", "authors", "categories")
    follow.objects.bulk_create([follow(name=one.pop("text"), **one) for one in values], batch_size=500)
    rows.delete()


class Migration(migrations.Migration):
    dependencies = [("editions", "0011_picks_refer_to_shares"), ("watches", "0003_followed_rows")]
    operations = [
        migrations.RunPython(copy_follows, copy_back),
        migrations.DeleteModel("Follow"),
        migrations.CreateModel(
            "Follow", fields=[], options={"proxy": True, "indexes": [], "constraints": []}, bases=("watches.followed",)
        ),
    ]
