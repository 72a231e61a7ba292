from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("labs", "0001_initial"), ("editions", "0014_one_record")]
    operations = [migrations.RemoveField("post", "paper_ids")]
