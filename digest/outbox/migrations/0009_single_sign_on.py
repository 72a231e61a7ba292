from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0008_undone_reports"),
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
                    ("sso-link", "Single sign-on"),
                ],
                max_length=20,
            ),
        ),
    ]
