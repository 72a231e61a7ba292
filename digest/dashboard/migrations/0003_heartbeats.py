from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("dashboard", "0002_pulses_and_history")]

    operations = [migrations.AlterModelTable("pulse", "dashboard_pulse"), migrations.RenameModel("Pulse", "Heartbeat")]
