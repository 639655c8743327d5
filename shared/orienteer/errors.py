"""The one error that means "the input is at fault"."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and `field` the part of the request."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
