from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_curated_topics"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedAddress",
            fields=[
                ("keyed_hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
            ],
        ),
        migrations.AddField(
            model_name="subscriber",
            name="feed_epoch",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="subscriber",
            name="resumes_at",
            field=models.DateTimeField(blank=True, db_index=True, help_text="When a pause ends.", null=True),
        ),
        migrations.AddField(
            model_name="subscriber",
            name="sign_in_epoch",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="topic",
            name="categories",
            field=models.CharField(
                blank=True,
                help_text="Its listing and feed hold papers in any of these arXiv categories, such as: cs.CV, astro-ph",
                max_length=500,
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="keywords",
            field=models.CharField(
                blank=True,
                help_text="If given, a listed paper also needs one of these words or phrases, parted by commas. With neither categories nor keywords, it needs the topic's name.",
                max_length=500,
            ),
        ),
    ]
