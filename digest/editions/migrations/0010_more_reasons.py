from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editions", "0009_claims"),
    ]

    operations = [
        migrations.AlterField(
            model_name="pick",
            name="reason",
            field=models.CharField(
                choices=[
                    ("interest", "Interest"),
                    ("like", "Like"),
                    ("author", "Author"),
                    ("trending", "Trending"),
                    ("editor", "Editor"),
                    ("watch", "Watch"),
                    ("lab", "Lab"),
                ],
                max_length=10,
            ),
        ),
    ]
