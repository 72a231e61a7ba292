from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editions", "0008_withdrawn_notes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("seat", models.PositiveSmallIntegerField(primary_key=True, serialize=False)),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
            ],
        ),
    ]
