from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editions", "0007_readings"),
    ]

    operations = [
        migrations.AddField(
            model_name="note",
            name="is_withdrawn",
            field=models.BooleanField(default=False),
        ),
    ]
