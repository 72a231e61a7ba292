from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("editions", "0014_one_record")]
    operations = [migrations.RemoveField("pick", "share"), migrations.DeleteModel("FollowUp")]
