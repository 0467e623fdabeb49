"""The process that the extension starts. It passes each request to `call`, and ends when LibreOffice's pipe closes."""

import os
import sys
from datetime import datetime
from functools import partial
from typing import IO

from xl_linreg.hosts.process import garbage_collector_paused, hold_to_one_thread

if __name__ == "__main__":
    hold_to_one_thread()  # before the imports below load numpy

from xl_linreg import CellError
from xl_linreg.hosts.libreoffice.extension import protocol
from xl_linreg.hosts.origins import origin_from
from xl_linreg.hosts.repeats import Received, RepeatedCalls
from xl_linreg.inputs.values.dates import counting_from


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    answers.write(protocol.GREETING)
    answers.flush()
    calls, decoded = RepeatedCalls(), garbage_collector_paused()(protocol.decoded)
    while True:
        try:
            name, contents, null_date, known = protocol.receive(requests)
        except EOFError:
            return
        arguments = [each and Received(each, partial(decoded, each)) for each in contents]
        origins = [origin_from(*known[at]) if at in known else None for at in range(len(contents))]
        with counting_from(datetime(*null_date)):
            cells, _ = calls.call(name, arguments, origins=origins)
        protocol.send(answers, tuple(tuple(map(_for_calc, row)) for row in cells))
        del contents, arguments, cells  # an idle worker holds only what its caches allow


def _for_calc(cell: float | str | bool | CellError) -> float | str:
    if isinstance(cell, CellError):
        return protocol.error_value(cell.code)
    return cell if isinstance(cell, str) else float(cell)


def main() -> None:
    # The answers get the pipe to themselves: from here on, whatever a library prints is dropped.
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "wb") as answers, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        serve(sys.stdin.buffer, answers)


if __name__ == "__main__":
    main()
