from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("watches", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="watch",
            name="vector_model",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="watch",
            name="vectors",
            field=models.BinaryField(default=b""),
        ),
    ]
