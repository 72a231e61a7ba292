import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labs", "0002_posts_have_picks"),
    ]

    operations = [
        migrations.AddField(
            model_name="shortlisted",
            name="is_discussed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="shortlisted",
            name="meets_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="shortlisted",
            name="planned_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="shortlisted",
            name="presenter",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="presents", to="labs.member"
            ),
        ),
    ]
