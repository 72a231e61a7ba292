from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("membership", "0004_link_destination"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeyPrint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("keyed_hash", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Setback",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("work", models.CharField(max_length=40)),
                ("item", models.BigIntegerField()),
                ("error", models.TextField()),
                ("retry_at", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("work", "item"), name="one_setback_an_item")],
            },
        ),
    ]
