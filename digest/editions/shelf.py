"""Where this process keeps its one pool. It is apart from the pool's code, so that a page can look without torch."""

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from digest.editions.pool import Pool

# Composing and pages share it. Pages go on using it while the next is being built.
pool: "Pool | None" = None
building = threading.Lock()
