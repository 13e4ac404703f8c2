"""Waiting on a condition instead of on the clock."""
import time


def wait_until(condition, timeout=30, what=None):
    """Calls condition until it gives something true, and returns that.

    An AssertionError or a refused connection counts as "not yet", and is shown if time runs out,
    so a condition may assert its way to `return True`.
    """
    deadline, pause = time.monotonic() + timeout, 0.01
    while True:
        cause = None
        try:
            if result := condition():
                return result
        except (AssertionError, ConnectionError) as error:
            result = cause = error
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout}s for {what or 'a condition'}; "
                                 f"last result: {result!r}") from cause
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
