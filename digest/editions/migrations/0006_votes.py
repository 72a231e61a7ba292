from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("editions", "0005_follow_ups"), ("library", "0001_initial")]

    operations = [
        migrations.AlterModelTable("label", "editions_label"),
        migrations.RenameModel("Label", "Vote"),
        migrations.AlterField(
            "vote",
            "is_imported",
            models.BooleanField(default=False, help_text="From an uploaded library, not a button."),
        ),
    ]
