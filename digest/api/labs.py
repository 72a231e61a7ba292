"""The reader's labs, and their reading groups."""

from ninja import Router

from digest.api.guards import ReaderToken

router = Router(auth=ReaderToken(), tags=["me"])
