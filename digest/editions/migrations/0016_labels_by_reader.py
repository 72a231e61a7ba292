from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0010_admission"),
        ("editions", "0015_no_other_record"),
        ("papers", "0017_papers_with_code"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(
                fields=["subscriber", "created_at", "is_imported", "liked", "paper"], name="labels_by_reader"
            ),
        ),
    ]
