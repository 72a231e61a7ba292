from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("membership", "0006_api_tokens"),
    ]

    operations = [
        migrations.AddField(
            model_name="setback",
            name="failures",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="setback",
            name="is_of_a_service",
            field=models.BooleanField(default=False),
        ),
    ]
