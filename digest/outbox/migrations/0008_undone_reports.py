from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0007_bounces_can_be_undone"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="refusal",
            name="reader_was",
        ),
        migrations.AlterField(
            model_name="report",
            name="kind",
            field=models.CharField(
                choices=[
                    ("bad-address", "Bad Address"),
                    ("not-delivered", "Not Delivered"),
                    ("complaint", "Complaint"),
                    ("undone", "Undone"),
                ],
                max_length=20,
            ),
        ),
    ]
