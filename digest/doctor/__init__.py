"""Finding mistakes in a site's set-up before a reader is affected."""
