import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0010_admission"),
        ("membership", "0007_backing_off"),
    ]

    operations = [
        migrations.AddField(
            model_name="onetimelink",
            name="identity",
            field=models.CharField(blank=True, default="", help_text="A keyed hash of the one to link.", max_length=64),
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issuer", models.CharField(max_length=512)),
                ("subject", models.CharField(max_length=255)),
                (
                    "label",
                    models.CharField(
                        help_text="Their address or name at the provider, when it was linked.", max_length=100
                    ),
                ),
                (
                    "is_confirmed_by_mail",
                    models.BooleanField(help_text="Otherwise the provider had verified the address."),
                ),
                ("linked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "subscriber",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="identities", to="accounts.subscriber"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "identities",
                "constraints": [models.UniqueConstraint(fields=("issuer", "subject"), name="one_account_an_identity")],
            },
        ),
    ]
