"""The one exception that commands print without a traceback."""


class OperatorError(Exception):
    """Something the operator can put right. The message names the cause and the remedy."""
