from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0003_pauses_and_reports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="delivery",
            name="kind",
            field=models.CharField(
                choices=[
                    ("confirmation", "Confirmation"),
                    ("invitation", "Invitation"),
                    ("digest", "Digest"),
                    ("sign-in", "Sign In"),
                    ("new-address", "New Address"),
                    ("old-address", "Old Address"),
                ],
                max_length=20,
            ),
        ),
    ]
