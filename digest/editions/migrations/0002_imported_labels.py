from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="label",
            name="is_imported",
            field=models.BooleanField(default=False, help_text="From an uploaded library, not a vote."),
        ),
    ]
