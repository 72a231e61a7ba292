from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Logo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
                ("content_type", models.CharField(max_length=20)),
                ("version", models.CharField(max_length=12)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SiteDetails",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("invitation_line", models.CharField(blank=True, max_length=500)),
                ("contact", models.CharField(blank=True, max_length=200)),
                ("about", models.TextField(blank=True)),
                ("sources", models.JSONField(null=True)),
                ("arxiv_sets", models.JSONField(default=list)),
                ("tested_mail_server", models.CharField(blank=True, max_length=64)),
                ("is_checklist_hidden", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name_plural": "site details",
                "default_permissions": (),
            },
        ),
    ]
