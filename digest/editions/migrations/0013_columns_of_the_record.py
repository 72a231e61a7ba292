"""Picks become the one record of what was told. The next migration fills the new columns."""

from django.db import migrations, models


def optional(to: str, db_index: bool = False) -> models.ForeignKey:
    return models.ForeignKey(to, models.CASCADE, null=True, blank=True, related_name="picks", db_index=db_index)


class Migration(migrations.Migration):
    dependencies = [("editions", "0012_follows_become_rows"), ("outbox", "0006_alter_delivery_kind")]
    operations = [
        migrations.AddField("edition", "covers_an_absence", models.BooleanField(default=False)),
        migrations.AddField(
            "edition", "frequency", models.CharField(default="weekly", help_text="As it was then.", max_length=6)
        ),
        migrations.AddField(
            "edition",
            "new_since",
            models.DateTimeField(blank=True, help_text="It counted as new the papers stored since.", null=True),
        ),
        migrations.RenameField("pick", "because_of", "reference"),
        migrations.AlterField(
            "pick",
            "reference",
            models.TextField(blank=True, help_text="Which row, like, share or piece of news. It may be gone."),
        ),
        migrations.AlterField(
            "pick",
            "matched_words",
            models.TextField(blank=True, default="", help_text="The paper's words that matched the row."),
        ),
        migrations.AlterField("pick", "reason", models.CharField(max_length=10)),
        migrations.AlterField("pick", "edition", optional("editions.edition")),
        migrations.AddField("pick", "delivery", optional("outbox.delivery", db_index=True)),
        migrations.AddField("pick", "post", optional("labs.post")),
        migrations.AddIndex(
            "pick", models.Index(condition=models.Q(("post__isnull", False)), fields=["post"], name="picks_of_posts")
        ),
        migrations.AlterModelOptions("pick", {"ordering": ["position", "pk"]}),
    ]
