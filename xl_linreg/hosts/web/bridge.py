"""Python's end of the line from scripts/python.js. Requests and answers are JSON, which crosses quickest."""

import importlib
import json
import sys
from collections.abc import Callable
from typing import Any

from xl_linreg.errors import InputError
from xl_linreg.hosts.web import cells


def _service(name: str) -> Callable[..., Any]:
    """No formula should wait for `pane` to load."""
    module = cells if name in ("calculate", "inputs") else importlib.import_module(f"{__package__}.pane")
    return getattr(module, name)  # type: ignore[no-any-return]


def serve(service: str, details: str, *ranges: str) -> str:
    """`details` holds the service's keyword arguments. `ranges` stay JSON, so that a repeated one is not parsed."""
    try:
        reply = {"answer": _service(service)(*ranges, **json.loads(details))}
    except InputError as error:
        reply = {"refusal": str(error).strip()}
    return json.dumps(reply, default=cells.error_for_sheet, allow_nan=False, separators=(",", ":"))


def fetch_calendars_on_import(fetch: Callable[[], bool]) -> None:
    """The holidays package is 2 MB, and most workbooks never need it. `fetch` unpacks it, and says if it could."""

    class Fetcher:
        def find_spec(self, name: str, path: object, target: object = None) -> None:
            if name != "holidays":
                return
            if not fetch():
                problem = "The calendars for holidays= could not be fetched from the add-in's site."
                raise InputError(problem, "Check your connection, and calculate again.")
            importlib.invalidate_caches()

    sys.meta_path.insert(0, Fetcher())
