"""Why the service turns a request down, other than for bad input."""

import errno


class ServiceError(Exception):
    status = 500

    @property
    def reason(self) -> str:
        """What the driver said, for the operator alone: it may name hosts and paths."""
        cause = getattr(self.__cause__, "orig", self.__cause__)  # SQLAlchemy wraps the driver's error
        return str(cause or "".join(getattr(self, "__notes__", ()))).strip()  # a sandbox sends only notes


class NotFound(ServiceError):
    status = 404


class Conflict(ServiceError):
    status = 409


class TooLarge(ServiceError):
    status = 413


class Busy(ServiceError):
    status = 429


class Unavailable(ServiceError):
    """The database or the storage is out of service. The same request may work later."""

    status = 503


class DiskFull(Unavailable):
    status = 507


def outage(what: str, error: BaseException) -> Unavailable:
    """Words a failure of `what` without the driver's message, which may name hosts and paths."""
    if (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error, "sqlstate", None) == "53100"
    ):
        return DiskFull(
            f"The disk that holds {what} is full. Nothing was changed; free some space and retry."
        )
    return Unavailable(f"The service cannot use {what} at the moment. Try again shortly.")
