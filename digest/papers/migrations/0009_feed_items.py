from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def attribute_papers(apps: Any, schema_editor: Any) -> None:
    """Papers did not record their feed. Their categories tell it, where no other feed has the same."""
    feeds = list(apps.get_model("papers", "JournalFeed").objects.all())
    given = {feed.pk: [*feed.categories.replace(",", " ").split(), "journal"] for feed in feeds}
    item = apps.get_model("papers", "FeedItem")
    items = []
    for pk, categories in (
        apps.get_model("papers", "Paper").objects.filter(source="feed").values_list("pk", "categories")
    ):
        fitting = [feed.pk for feed in feeds if given[feed.pk] == categories]
        if len(fitting) == 1:
            items.append(item(feed_id=fitting[0], paper_id=pk))
    item.objects.bulk_create(items, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0008_plain_letters"),
    ]

    operations = [
        migrations.CreateModel(
            name="FeedItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "feed",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="papers.journalfeed",
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feed_items", to="papers.paper"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("feed", "paper"), name="one_item_a_feed")],
            },
        ),
        migrations.RunPython(attribute_papers, migrations.RunPython.noop),
    ]
