from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0005_refused_recipients"),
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
                    ("alert", "Alert"),
                    ("zotero", "Zotero"),
                    ("lab-invitation", "Lab Invitation"),
                ],
                max_length=20,
            ),
        ),
    ]
