from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("watches", "0003_followed_rows"), ("editions", "0014_one_record")]
    operations = [
        migrations.RemoveField("catch", "alert"),
        migrations.AlterField(
            "catch",
            "watch",
            models.ForeignKey("watches.followed", models.CASCADE, related_name="catches", db_index=False),
        ),
    ]
