import time


def eventually(check, seconds=60, pause=0.02):
    """The first truthy value of `check`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Still {value!r} after {seconds} s"
        time.sleep(pause)
    return value
