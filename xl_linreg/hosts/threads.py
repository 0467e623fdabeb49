"""One thread for the maths library, in the processes that are ours. A caller's own Python is left as it is."""

import os


def hold_to_one_thread() -> None:
    """Call this before numpy is imported. Beside a busy Excel, the library's threads mostly wait for each other.

    OpenBLAS and MKL read their own variables first, so whichever one a user has set still holds.
    """
    for variable in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
