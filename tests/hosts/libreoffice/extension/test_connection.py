import gc
import sys
import threading
from contextlib import closing
from unittest import mock

import pytest

from tests.hosts.libreoffice.conftest import ECHO_WORKER
from xl_linreg.hosts.libreoffice.extension import connection, protocol
from xl_linreg.hosts.libreoffice.extension.connection import Connection, WorkerError


def ask(link, *arguments):
    return link.ask(("LINFIT", list(arguments)))[0][0]


def failure(link, *arguments):
    with pytest.raises(WorkerError) as caught:
        ask(link, *arguments)
    return str(caught.value)


def test_a_worker_that_dies_is_replaced():
    with closing(Connection(ECHO_WORKER, 60)) as link:
        assert "stopped before it answered. Press Ctrl+Shift+F9" in failure(link, "die")
        assert ask(link, "é\n\r", 0.1) == repr(["é\n\r", 0.1])


def test_an_answer_that_was_never_read_does_not_reach_the_next_formula():
    with closing(Connection(ECHO_WORKER, 60)) as link:
        with mock.patch.object(protocol, "receive", side_effect=ZeroDivisionError), pytest.raises(ZeroDivisionError):
            link.ask(("LINFIT", ["first"]))
        assert ask(link, "second") == "['second']"


def test_garbage_is_collected_only_in_the_calling_thread():
    """In any other thread, freeing a UNO object would wait for ever for the lock that Calc holds while it calls."""
    threads = set()

    def note_thread(*_):
        threads.add(threading.get_ident())

    usual = gc.get_threshold()
    with closing(Connection(ECHO_WORKER, 60)) as link:
        gc.callbacks.append(note_thread)
        gc.set_threshold(1, 10**6, 10**6)
        try:
            for _ in range(20):
                ask(link, 1.0)
        finally:
            gc.set_threshold(*usual)
            gc.callbacks.remove(note_thread)
    assert threads == {threading.get_ident()}
    assert gc.isenabled()


def test_a_worker_that_never_speaks_is_given_up():
    with closing(Connection([sys.executable, "-c", "import time; time.sleep(600)"], 0.2)) as link:
        assert "no answer in 0.2 seconds" in failure(link, 1.0)


def test_after_two_failures_the_rest_of_the_recalculation_does_not_wait(monkeypatch):
    monkeypatch.setattr(connection, "SAME_RECALCULATION_SECONDS", 600)
    with closing(Connection(ECHO_WORKER, 60)) as link:
        assert failure(link, "die") == failure(link, "die") == failure(link, "work")
        monkeypatch.setattr(connection, "SAME_RECALCULATION_SECONDS", -1)
        assert ask(link, "work") == "['work']"


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (["no-such-python"], "did not start from no-such-python"),
        ([sys.executable, "-c", "import no_such_module"], "No module named 'no_such_module'"),
        ([sys.executable, "-c", "print('xl-linreg worker 0')"], "another version of xl-linreg"),
    ],
)
def test_a_worker_that_cannot_start_says_why(command, told):
    with closing(Connection(command, 60)) as link:
        assert told in failure(link, 1.0)
