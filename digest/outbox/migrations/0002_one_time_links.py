from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="address",
            field=models.EmailField(
                blank=True, help_text="Given only where it is not the subscriber's own.", max_length=254
            ),
        ),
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
                ],
                max_length=20,
            ),
        ),
    ]
