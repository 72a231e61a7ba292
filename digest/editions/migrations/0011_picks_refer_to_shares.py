from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Exists, F, OuterRef, Subquery

EDITIONS = "member__lab__members__subscriber__editions"


def drop_copied_words(apps: Any, schema_editor: Any) -> None:
    picks = apps.get_model("editions", "Pick").objects
    # As when it was picked: the oldest share of that paper in the reader's labs that was news then, if it still stands.
    made_at = F(f"{EDITIONS}__created_at")
    shares = apps.get_model("labs", "Share").objects.filter(
        **{EDITIONS: OuterRef("edition")},
        paper=OuterRef("paper"),
        shared_at__lte=made_at,
        shared_at__gt=made_at - timedelta(days=35),
    )
    oldest = Subquery(shares.order_by("pk").values("pk")[:1])
    picks.filter(reason="lab").update(share=oldest, because_of="", matched_words="")
    # A pick that was then pinned kept its comment, or its sentence for a draft.
    picks.filter(reason="editor").update(matched_words="")
    catches = apps.get_model("watches", "Catch").objects.filter(
        watch__subscriber__editions=OuterRef("edition"), paper=OuterRef("paper")
    )
    picks.filter(~Exists(catches), reason="watch").update(because_of="", matched_words="")


class Migration(migrations.Migration):
    dependencies = [("editions", "0010_more_reasons"), ("labs", "0001_initial"), ("watches", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="pick",
            name="share",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="labs.share",
            ),
        ),
        migrations.RunPython(drop_copied_words, migrations.RunPython.noop),
    ]
