from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0010_tex_title"),
    ]

    operations = [
        migrations.AddField(
            model_name="paper",
            name="admirers",
            field=models.PositiveIntegerField(editable=False, help_text="Readers who liked or saved it.", null=True),
        ),
        migrations.AddField(
            model_name="paper",
            name="citations",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="paper",
            name="renown",
            field=models.FloatField(editable=False, help_text="Its rank by either, in its field and month.", null=True),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(
                condition=models.Q(("renown__isnull", False)), fields=["listed_on", "renown"], name="papers_with_renown"
            ),
        ),
    ]
