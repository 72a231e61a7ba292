from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0009_feed_items"),
    ]

    operations = [
        migrations.AddField(
            model_name="paper",
            name="tex_title",
            field=models.TextField(editable=False, null=True),
        ),
    ]
