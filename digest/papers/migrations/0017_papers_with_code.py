from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("papers", "0016_figures")]
    operations = [
        migrations.AddIndex(
            "paper", models.Index(fields=["id", "code_url"], condition=~models.Q(code_url=""), name="papers_with_code")
        )
    ]
