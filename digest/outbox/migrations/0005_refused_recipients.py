from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbox", "0004_old_address"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="is_dismissed",
            field=models.BooleanField(
                default=False, help_text="It failed, and the operator knows.", verbose_name="dismissed"
            ),
        ),
        migrations.AddField(
            model_name="pause",
            name="is_of_recipients",
            field=models.BooleanField(default=False, help_text="The server has refused one after another."),
        ),
        migrations.AddField(
            model_name="refusal",
            name="is_of_recipient",
            field=models.BooleanField(default=False, help_text="Otherwise it was of the message or the connection."),
        ),
    ]
