from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("membership", "0003_quotas"),
    ]

    operations = [
        migrations.AddField(
            model_name="onetimelink",
            name="destination",
            field=models.TextField(blank=True, default="", help_text="The page that the reader was going to."),
        ),
        migrations.AlterField(
            model_name="confirmation",
            name="only_adds",
            field=models.BooleanField(default=False, help_text="Replacing the subscriber's interests is not offered."),
        ),
    ]
