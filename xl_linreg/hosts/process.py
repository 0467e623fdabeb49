"""Settings for speed, in the processes that are ours. A caller's own Python is left as it is."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def hold_to_one_thread() -> None:
    """Call this before numpy is imported. Beside a busy Excel, the library's threads mostly wait for each other.

    OpenBLAS and MKL read their own variables first, so whichever one a user has set still holds.
    """
    for variable in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")


@contextmanager
def garbage_collector_paused() -> Iterator[None]:
    """It would search millions of live cells again and again, which is a fifth of a big workbook's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
