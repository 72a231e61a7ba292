from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("papers", "0012_word_pairs"),
    ]

    # Both may be null, so SQLite adds them without rebuilding the table.
    operations = [
        migrations.AddField(model_name="paper", name="family_names", field=models.JSONField(editable=False, null=True)),
        migrations.AddField(model_name="paper", name="imprint", field=models.JSONField(editable=False, null=True)),
    ]
