import threading

from django.db import connection

from accounts.models import Subscriber
from digest.editions.claims import claimed
from tests.support.factories import make_reader


def test_a_claim_holds_against_other_workers_until_its_own_has_gone(transactional_db):
    ids = [make_reader(f"reader{number}@example.org").pk for number in range(3)]
    taken = []

    def another_worker():
        with claimed(Subscriber.objects.all(), 2) as readers:
            taken.append([reader.pk for reader in readers])
        connection.close()

    def run_another():
        thread = threading.Thread(target=another_worker)
        thread.start()
        thread.join()

    with claimed(Subscriber.objects.all(), 2):
        run_another()
    run_another()
    assert taken == [ids[2:], ids[:2]]
