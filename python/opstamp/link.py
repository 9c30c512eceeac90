"""The testbench link, for cocotb or any testbench in Python. docs/testbench.md describes each call."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable, Iterable
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from types import TracebackType
from typing import Any

from ._core import Error
from .files import LINK_LIBRARY, StrPath

_ACCESS = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_void_p, c_size_t)
_HARTS = 64


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LINK_LIBRARY))
    signatures: dict[str, list[Any]] = {
        "open": [c_void_p, c_char_p],
        "set": [c_int, c_void_p, c_char_p, c_char_p],
        "add_hart": [c_int, c_void_p, c_uint32, c_char_p, _ACCESS, _ACCESS, c_void_p],
        "expect": [c_uint32, c_void_p, c_uint32, c_char_p, c_uint64],
        "tick": [c_int, c_void_p, c_uint64],
        "retire": [None, c_void_p, c_uint32, c_uint64, c_uint64],
        "retire_value": [None, c_void_p, c_uint32, c_uint64, c_uint64, c_uint64],
        "finish": [c_int, c_void_p],
        "error": [c_char_p, c_void_p],
        "free": [None, c_void_p],
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, f"opstamp_link_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def _below(number: int, limit: int, what: str) -> int:
    """ctypes would cut it to fit, and say nothing."""
    if not 0 <= number < limit:
        raise Error(f"{what} must be from 0 to {limit - 1:,}, and is {number}")
    return number


class Link:
    """Drains firmware's buffers into a capture. Keywords are settings, such as `on_full="drop"`.

    A `with` block finishes the capture. If it raises, what was drained is kept, and reads as cut short.
    """

    def __init__(self, capture: StrPath, **settings: str | int | bool) -> None:
        self._callbacks: list[object] = []
        self._raised: BaseException | None = None
        self._link: int | None = None
        self._link = _library().opstamp_link_open(os.fsencode(capture))
        self._call("error")  # raises if the capture could not be opened
        for key, value in settings.items():
            text = ("on" if value else "off") if isinstance(value, bool) else str(value)
            self._call("set", key.encode(), text.encode())

    def _call(self, name: str, *arguments: object) -> Any:
        if self._link is None:
            raise Error("the link is closed")
        result = getattr(_library(), f"opstamp_link_{name}")(self._link, *arguments)
        if self._raised is not None:
            raised, self._raised = self._raised, None
            raise raised
        if message := _library().opstamp_link_error(self._link):
            raise Error(os.fsdecode(message))
        return result

    def _access(self, action: Callable[[int, int, int], object]) -> object:
        def call(_context: int, address: int, memory: int, count: int) -> int:
            # An exception cannot pass through C, so it waits until the link's call has returned.
            try:
                action(address, memory, count)
            except BaseException as error:
                self._raised = self._raised or error
                return 1
            return 0

        self._callbacks.append(_ACCESS(call))
        return self._callbacks[-1]

    def add_hart(
        self,
        hart: int,
        elf: StrPath,
        read: Callable[[int, int], bytes] | None = None,
        write: Callable[[int, bytes], object] | None = None,
    ) -> None:
        """`read(address, count)` and `write(address, data)` reach the hart's memory in no simulated time."""

        def read_into(address: int, memory: int, count: int) -> None:
            assert read is not None
            if len(data := bytes(read(address, count))) != count:
                raise Error(f"read({address:#x}, {count}) gave {len(data)} bytes")
            ctypes.memmove(memory, data, count)

        def write_from(address: int, memory: int, count: int) -> None:
            assert write is not None
            write(address, ctypes.string_at(memory, count))

        reader = self._access(read_into) if read else _ACCESS()
        writer = self._access(write_from) if write else _ACCESS()
        self._call("add_hart", _below(hart, _HARTS, "a hart"), os.fsencode(elf), reader, writer, None)

    def expect(self, op_id: int, name: str | None = None, harts: Iterable[int] = (0,)) -> int:
        """Says that those harts are to run this op next, and returns the launch's serial."""
        mask = sum(1 << _below(hart, _HARTS, "a hart") for hart in set(harts))
        return int(
            self._call("expect", _below(op_id, 1 << 32, "an op id"), name.encode() if name else None, mask)
        )

    def tick(self, cycle: int) -> None:
        self._call("tick", _below(cycle, 1 << 64, "a cycle"))

    def retire(self, hart: int, pc: int, cycle: int, value: int | None = None) -> None:
        """`value` is what a store wrote."""
        retired = (
            _below(hart, _HARTS, "a hart"),
            _below(pc, 1 << 64, "a PC"),
            _below(cycle, 1 << 64, "a cycle"),
        )
        if value is None:
            self._call("retire", *retired)
        else:
            self._call("retire_value", *retired, _below(value, 1 << 64, "a value"))

    def finish(self) -> None:
        try:
            self._call("finish")
        finally:
            self.close()

    def close(self) -> None:
        if self._link is not None:
            _library().opstamp_link_free(self._link)
            self._link = None

    def __enter__(self) -> Link:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.finish() if error is None and self._link is not None else self.close()

    def __del__(self) -> None:
        self.close()
