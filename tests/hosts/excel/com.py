"""Calls xlwings' DLL and COM server as the add-in's VBA does, from a 64-bit Windows Python, with no Excel.

A value is None (Empty), bool, int (Long), float, str, ErrorValue (CVErr), a tuple (VBA's Array), a list of rows
(a range's Value2), or an `array.array` of "d" or "i" (an array of Double or Long).
"""

import ctypes
from array import array
from ctypes import POINTER, byref, c_double, c_int16, c_int32, c_uint16, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

STOP, FIND, START = -1, 0, 1
_EMPTY, _LONG, _DOUBLE, _TEXT, _OBJECT, _ERROR, _BOOLEAN, _VARIANT, _ARRAY = 0, 3, 5, 8, 9, 10, 11, 12, 0x2000
_GET_IDS_OF_NAMES, _INVOKE = 5, 6  # places in IDispatch's table of methods
_RAISED = 0x80020009 - 2**32
_NO_INTERFACE, _ENGLISH, _AS_METHOD = bytes(16), 1033, 1


class ComError(Exception):
    """With the number and description that VBA's Err would hold."""

    def __init__(self, number: int, description: str) -> None:
        super().__init__(description or f"Windows error {number % 2**32:#x}")
        self.number = number


@dataclass(frozen=True)
class ErrorValue:
    code: int


class _Payload(ctypes.Union):
    _fields_ = (("long", c_int32), ("double", c_double), ("flag", c_int16), ("address", c_void_p))


class Variant(ctypes.Structure):
    _fields_ = (("kind", c_uint16), ("payload", _Payload), ("record", c_void_p))


class _SafeArray(ctypes.Structure):
    _fields_ = (("dimensions", c_uint16), ("item_size", c_int32), ("locks", c_int32), ("items", c_void_p))
    # A length and a lower bound for each dimension follow, the last dimension first.


class _Failure(ctypes.Structure):
    _fields_ = (("head", c_void_p * 2), ("description", ctypes.c_wchar_p), ("help", c_void_p * 4), ("number", c_int32))


@cache
def _automation() -> ctypes.CDLL:
    ctypes.CDLL("ole32").CoInitialize(None)
    library = ctypes.CDLL("oleaut32")
    library.SysAllocString.restype = library.SafeArrayCreate.restype = c_void_p
    return library


def to_variant(value: Any) -> Variant:
    variant = Variant()
    _fill(variant, value)
    return variant


def release(variant: Variant) -> None:
    _automation().VariantClear(byref(variant))


def _fill(variant: Variant, value: Any) -> None:
    payload = variant.payload
    match value:
        case float():
            variant.kind, payload.double = _DOUBLE, value
        case bool():
            variant.kind, payload.flag = _BOOLEAN, -value
        case int():
            variant.kind, payload.long = _LONG, value
        case str():
            variant.kind, payload.address = _TEXT, _automation().SysAllocString(value)
        case ErrorValue():
            variant.kind, payload.long = _ERROR, value.code
        case array():
            items = _new_array(variant, {"d": _DOUBLE, "i": _LONG}[value.typecode], len(value), 0)
            ctypes.memmove(items, value.tobytes(), len(value) * value.itemsize)
        case tuple() | list():
            is_grid = isinstance(value, list)
            bounds = (len(value), 1, len(value[0]), 1) if is_grid else (len(value), 0)
            slots = ctypes.cast(_new_array(variant, _VARIANT, *bounds), POINTER(Variant))
            for place, item in enumerate([cell for column in zip(*value) for cell in column] if is_grid else value):
                _fill(slots[place], item)


def _new_array(variant: Variant, kind: int, *bounds: int) -> int:
    variant.kind = _ARRAY | kind
    variant.payload.address = _automation().SafeArrayCreate(kind, len(bounds) // 2, (c_int32 * 4)(*bounds))
    return int(_SafeArray.from_address(variant.payload.address).items)


def _value(variant: Variant) -> Any:
    payload = variant.payload
    if variant.kind == _TEXT:
        return ctypes.wstring_at(payload.address) if payload.address else ""
    if variant.kind != _ARRAY | _VARIANT:
        return {_EMPTY: None, _DOUBLE: payload.double, _BOOLEAN: bool(payload.flag)}[variant.kind]
    header = _SafeArray.from_address(payload.address)
    width, _, *more = (c_int32 * (2 * header.dimensions)).from_address(payload.address + ctypes.sizeof(header))
    height = more[0] if more else 1
    cells = [_value(slot) for slot in (Variant * (height * width)).from_address(header.items)]
    return [cells[row::height] for row in range(height)] if more else tuple(cells)


class Server:
    """xlwings' COM object."""

    def __init__(self, reference: Variant) -> None:
        self._reference = reference

    def call(self, module: str, function: str, arguments: tuple[Any, ...]) -> Any:
        sent = to_variant(arguments)
        try:
            return self.call_with(module, function, sent)
        finally:
            release(sent)

    def call_with(self, module: str, function: str, arguments: Variant) -> Any:
        member, reply, failure = c_int32(), Variant(), _Failure()
        last_first = (Variant * 3)(arguments, to_variant(function), to_variant(module))
        parameters = (c_void_p * 3)(ctypes.addressof(last_first), None, len(last_first))
        name = ctypes.c_wchar_p("CallUDF")
        status = self._method(_GET_IDS_OF_NAMES, _NO_INTERFACE, byref(name), 1, _ENGLISH, byref(member))
        status = status or self._method(
            _INVOKE, member.value, _NO_INTERFACE, _ENGLISH, _AS_METHOD, parameters, byref(reply), byref(failure), None
        )
        value = _value(reply)
        for variant in (reply, last_first[1], last_first[2]):
            release(variant)
        if status:
            raise ComError(failure.number if status == _RAISED else status, failure.description)
        return value

    def _method(self, place: int, *arguments: object) -> int:
        this = self._reference.payload.address
        methods = ctypes.cast(c_void_p.from_address(this), POINTER(c_void_p))
        return int(ctypes.CFUNCTYPE(c_int32, *[c_void_p] * (len(arguments) + 1))(methods[place])(this, *arguments))


def activate(dll: Path | str, command: str, mode: int) -> Server | None:
    """Find, start or stop the server that `command` runs."""
    _automation()
    found = Variant()
    status = ctypes.CDLL(str(dll)).XLPyDLLActivateAuto(byref(found), command.encode("mbcs", "replace"), mode)
    if status:
        raise ComError(status, _value(found))
    return Server(found) if found.kind == _OBJECT and found.payload.address else None
