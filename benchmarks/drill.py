"""Send to many readers through every fault we know of, then compare what the mail sink took with the ledger.

The deployment has two beats and several `rank` workers. Each wave of readers meets one fault of faults.py: a process is
killed or told to stop, tasks are delivered twice, Redis is flushed or stopped, PostgreSQL restarts or crashes, readers
leave after their digest is queued, the sender's address is refused, or every connection drops.

The tests run the same drill with 400 readers.
"""

import argparse
import random
import sys
import time
from collections import Counter
from typing import TYPE_CHECKING

from django.db.models import F

from benchmarks.deployment import Deployment, add_paper_arguments, deployed
from benchmarks.servers import eventually
from benchmarks.sink import DROP, OK

if TYPE_CHECKING:
    from benchmarks.faults import Faults

BAD_ADDRESS = "RCPT", "550 5.1.1 No such user"
LOST_RECEIPT = "BODY", DROP
FOR_GOOD = BAD_ADDRESS, ("RCPT", "550 5.7.1 Not wanted here"), ("BODY", "554 5.6.0 Content refused")
ONCE = LOST_RECEIPT, ("RCPT", "450 4.2.0 Greylisted"), ("RCPT", DROP), ("BODY", "451 4.3.0 Later")
ONE_IN_AWKWARD = 20
# So that a small wave is still going out when its fault strikes.
SECONDS_A_WAVE = 2

Quirks = dict[str, tuple[str, str]]


def drill(site: Deployment, readers: int, chance: random.Random, composers: int) -> dict[str, bool]:
    from accounts.models import Subscriber
    from benchmarks import subscribers
    from benchmarks.faults import Faults
    from digest.outbox.models import Delivery

    subscribers.replace_subscribers(readers)
    awkward = [subscribers.address_of(number) for number in range(0, readers, ONE_IN_AWKWARD)]
    quirks = dict(zip(chance.sample(awkward, len(awkward)), (FOR_GOOD + ONCE) * readers, strict=False))
    faults = Faults(site, chance, composers)
    ids = list(Subscriber.objects.order_by("pk").values_list("pk", flat=True))
    order = chance.sample(faults.all(), len(faults.all()))
    _misbehave(site, faults, dict(quirks), delay=SECONDS_A_WAVE * len(order) / readers)
    for number, fault in enumerate(order):
        print(f"{len(site.sink.taken):7,} taken: {fault.__name__.replace('_', ' ')}", flush=True)
        fault(ids[number * readers // len(order) : (number + 1) * readers // len(order)])

    def is_done() -> bool:
        # Skips the minutes of back-off.
        Delivery.objects.filter(state=Delivery.State.DEFERRED).update(not_before=F("created_at"))
        return not subscribers.is_anything_left()

    eventually(is_done, seconds=120 + readers / 20, every=0.5)
    return _verdicts(site, faults, quirks)


def _misbehave(site: Deployment, faults: "Faults", quirks: Quirks, delay: float) -> None:
    def answer(step: str, address: str) -> str:
        time.sleep(delay if step == "BODY" else 0)
        if (reply := faults.reply_to_all.get(step, OK)) != OK or quirks.get(address, ("",))[0] != step:
            return reply
        return (quirks.pop(address) if quirks[address] in ONCE else quirks[address])[1]

    site.sink.answer = answer


def _verdicts(site: Deployment, faults: "Faults", quirks: Quirks) -> dict[str, bool]:
    from accounts.models import Subscriber
    from digest.told.models import Edition

    copies = site.sink.copies()
    rows = list(Edition.objects.values_list("subscriber__email", "delivery__state", "delivery__reply"))
    states = {address: state or "nothing to say" for address, state, _ in rows}
    sent, unknown, failed = ({one for one in states if states[one] == name} for name in ("sent", "unknown", "failed"))
    by_kills = {address for address in unknown if quirks.get(address) != LOST_RECEIPT}
    bounced = set(Subscriber.objects.filter(state=Subscriber.State.BOUNCED).values_list("email", flat=True))
    print(f"The ledger: {', '.join(f'{count:,} {state}' for state, count in Counter(states.values()).most_common())}")
    print(f"The sink took {copies.total():,} messages for {len(copies):,} addresses")
    print(
        f"Unknown: {len(unknown & set(copies))} had arrived; {len(by_kills)} came of {faults.connections_killed} kills"
    )
    return {
        "nobody got two": copies.total() == len(copies),
        "every reader has one edition": len(rows) == len(states) == Subscriber.objects.count(),
        "all that is marked sent arrived": sent <= set(copies),
        "all that arrived is marked sent or unknown": set(copies) <= sent | unknown,
        "all the rest has a cause": all(reply for _, state, reply in rows if state),
        "a kill left at most one in doubt": len(by_kills) <= faults.connections_killed,
        "only what was refused for good failed": all(quirks.get(address) in FOR_GOOD for address in failed),
        "just the bad addresses bounced": bounced == {one for one in failed if quirks.get(one) == BAD_ADDRESS},
        "nobody who left got one": bool(faults.leavers) and not faults.leavers & set(copies),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--readers", type=int, default=10_000, help="300 or more")
    parser.add_argument("--seed", type=int, default=0, help="decides the order of the faults and their moments")
    parser.add_argument("--composers", type=int, default=4, help="how many `rank` workers run")
    arguments = parser.parse_args()
    with deployed(arguments) as site:
        try:
            verdicts = drill(site, arguments.readers, random.Random(arguments.seed), arguments.composers)
        except Exception:
            print(site.log.read_text()[-20_000:], file=sys.stderr)
            raise
    print("\n".join(f"{'yes' if holds else 'NO ':4}{claim}" for claim, holds in verdicts.items()))
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
