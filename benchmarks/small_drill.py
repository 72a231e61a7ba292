"""Take small sites through the faults that an operator meets, with the dashboard's own remedies.

The faults are a run of dead addresses, a relay that calls everyone unknown, greylisting, a suspended account, a reader
whose digest raises an error, and a full disk. The tests run the sites of 4 and 40 readers.

`--fill-disk` really fills the disk of TMPDIR, which must be a small one. As root on Linux, run it inside `unshare
--mount`, after `mount -t tmpfs -o size=800m tmpfs /mnt`, with TMPDIR=/mnt.
"""

import argparse
import shutil
import sys
import tempfile

from benchmarks.deployment import add_paper_arguments, deployed
from benchmarks.servers import free_port

LARGEST_DISK_TO_FILL = 1_000_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_paper_arguments(parser)
    parser.add_argument("--readers", type=int, nargs="+", default=[1, 4, 7, 40])
    parser.add_argument("--sqlite", action="store_true", help="`serve` on SQLite, in place of Celery on PostgreSQL")
    parser.add_argument("--fill-disk", action="store_true", help="TMPDIR must be a file system of 0.7 to 1 GB")
    arguments = parser.parse_args()
    if arguments.fill_disk and shutil.disk_usage(tempfile.gettempdir()).total > LARGEST_DISK_TO_FILL:
        parser.error("--fill-disk fills the disk of TMPDIR. Mount a small one for it.")
    with deployed(arguments, on_sqlite=arguments.sqlite) as site:
        from benchmarks.small_faults import SmallSite

        if arguments.sqlite:
            site.start("inbox-papers", "serve", "--port", str(free_port()))
        else:
            for name in ("beat", "fetch", "rank", "mail"):
                site.start_service(name)
        small = SmallSite(site.sink)
        try:
            for count in arguments.readers:
                for fault in small.faults(arguments.fill_disk):
                    small.begin(count)
                    fault()
                    small.end()
                    print(f"yes {count} readers: {fault.__name__.replace('_', ' ')}", flush=True)
        except Exception:
            print(small.dashboard(), site.log.read_text()[-20_000:], sep="\n", file=sys.stderr)
            raise


if __name__ == "__main__":
    main()
