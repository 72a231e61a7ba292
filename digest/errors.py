"""The exceptions that commands print without a traceback."""


class OperatorError(Exception):
    """Something the operator can put right. The message names the cause and the remedy."""


class JobError(OperatorError):
    """It stops only the work in hand, which is tried again after a wait."""


class ServiceError(JobError):
    """An outside service gave no usable answer. `retry_after` is how many seconds it asked to be left alone."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
