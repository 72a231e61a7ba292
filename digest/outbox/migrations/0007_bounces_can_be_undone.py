from typing import Any

from django.db import migrations


def record_earlier_bounces(apps: Any, schema_editor: Any) -> None:
    """Give each reader whose mail bounced here the state to return to, and the server's reply as a report."""
    Subscriber, Removal = (apps.get_model("accounts", name) for name in ("Subscriber", "Removal"))
    Delivery, Refusal, Report = (apps.get_model("outbox", name) for name in ("Delivery", "Refusal", "Report"))
    known = dict(Refusal.objects.exclude(reader_was="").values_list("delivery__subscriber", "reader_was"))
    for reader in Subscriber.objects.filter(state="bounced", left_at__isnull=False):
        failed = Delivery.objects.filter(subscriber=reader, state="failed", attempted_at__lte=reader.left_at)
        if (delivery := failed.filter(address="").order_by("attempted_at").last()) is None:
            continue
        if not Report.objects.filter(delivery__subscriber=reader, delivery__address="", kind="bad-address").exists():
            Report.objects.create(
                delivery=delivery, kind="bad-address", detail=delivery.reply, received_at=reader.left_at
            )
        state = "pending" if not reader.confirmed_at else "paused" if reader.resumes_at else "active"
        earlier = {"state": known.get(reader.pk, state), "resumes_at": reader.resumes_at, "left_at": reader.left_at}
        Removal.objects.update_or_create(subscriber=reader, defaults=earlier)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_removals"), ("outbox", "0006_alter_delivery_kind")]

    operations = [migrations.RunPython(record_earlier_bounces, migrations.RunPython.noop)]
