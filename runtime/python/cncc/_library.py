"""The C interface of cnc/library.h, through ctypes, which releases the GIL for each call."""

import ctypes
import functools
import json
import math
import os
import threading
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._layout import Distributed

ABI_VERSION = 1
Operand = NDArray[Any] | Distributed

_free = ctypes.CDLL(None).free


class _Layout(ctypes.Structure):
    _fields_ = [("shape", POINTER(c_int64)), ("blocks", POINTER(c_int64)), ("grid", POINTER(c_int64))]


class _Array(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_char_p),
        ("data", c_void_p),
        ("axes", c_int64),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("layout", POINTER(_Layout)),
        ("filled", POINTER(c_int64)),
    ]


class _Call(ctypes.Structure):
    _fields_ = [
        ("version", c_int64),
        ("argument_count", c_int64),
        ("arguments", POINTER(c_char_p)),
        ("input_count", c_int64),
        ("inputs", POINTER(_Array)),
        ("output_count", c_int64),
        ("outputs", POINTER(_Array)),
        ("communicator", POINTER(c_int32)),
        ("stops_on_sigint", c_int64),
    ]


@dataclass(frozen=True)
class Unmade:
    """An output that the run makes, once it knows the shape."""

    dtype: np.dtype[Any]


class _MadeMemory:
    """Owns an output that a run made, for as long as an array refers to it."""

    def __init__(self, address: int, size: int) -> None:
        self._release = functools.partial(_free, c_void_p(address))
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (size,), "data": (address, False)}

    def __del__(self) -> None:
        self._release()


def _numbers(numbers: tuple[int, ...]) -> ctypes.Array[c_int64]:
    return (c_int64 * len(numbers))(*numbers)


# A loop of calls repeats its words and the forms of its arrays, and making their structs is slow.
@functools.lru_cache(maxsize=256)
def _word_list(words: tuple[str, ...]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(words))(*map(os.fsencode, words))


@functools.lru_cache(maxsize=256)
def _form(name: str, dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...]) -> _Array:
    try:
        text = dtype.str if dtype.names is None else ascii(dtype.descr)
    except ValueError:
        raise Error(f"the fields of {name}, {dtype}, overlap or are out of order") from None
    return _Array(name.encode(), text.encode(), None, len(shape), _numbers(shape), _numbers(strides))


def _array_list(operands: Mapping[str, Operand | Unmade]) -> ctypes.Array[_Array]:
    arrays = (_Array * len(operands))()
    for index, (name, operand) in enumerate(operands.items()):
        if isinstance(operand, Unmade):
            arrays[index].name = name.encode()
            continue
        cells = operand.local if isinstance(operand, Distributed) else operand
        arrays[index] = _form(name, cells.dtype, cells.shape, cells.strides)
        arrays[index].data = cells.ctypes.data
        if isinstance(operand, Distributed):
            lists = operand.shape, operand.layout.blocks, operand.layout.grid
            arrays[index].layout = ctypes.pointer(_Layout(*map(_numbers, lists)))
    return arrays


def _filled_part(output: Operand | Unmade, address: int, shape: tuple[int, ...], rank: int) -> Operand:
    if isinstance(output, Unmade):
        memory = _MadeMemory(address, math.prod(shape) * output.dtype.itemsize)
        return np.asarray(memory).view(output.dtype).reshape(shape)
    if output.shape == shape:
        return output
    if isinstance(output, Distributed):
        corner = tuple(map(slice, output.layout.local_shape(shape, rank)))
        return Distributed(output.local[corner], shape, output.layout)
    return output[tuple(map(slice, shape))]


class Library:
    """One graph's built code."""

    NAME = "graph"

    def __init__(self, path: Path) -> None:
        try:
            code = ctypes.CDLL(str(path))
        except OSError as error:
            raise Error(f"cannot load the built graph: {error}") from None
        describe = code[f"{self.NAME}_describe"]
        describe.restype = c_char_p
        self.description: dict[str, Any] = json.loads(describe())
        self._output_axes = {output["name"]: len(output["shape"]) for output in self.description["outputs"]}
        self._functions = {name: code[f"{self.NAME}_{name}"] for name in ("shapes", "explain", "run")}

    def fault(self, message: str) -> Error:
        return Error(f"{self.description['name']}: error: {message}")

    def ask(self, function: Literal["shapes", "explain"], words: Sequence[str], inputs: Mapping[str, Operand]) -> str:
        return self._call(function, words, inputs, _array_list({}), None)

    def run(
        self,
        words: Sequence[str],
        inputs: Mapping[str, Operand],
        outputs: Mapping[str, Operand | Unmade],
        communicator: Any,
    ) -> tuple[str, Mapping[str, Operand]]:
        """Returns the statistics, and the outputs, cut to the shapes at which a `stop` left them."""
        arrays = _array_list(outputs)
        if self.description["stop"] is None:
            return self._call("run", words, inputs, arrays, communicator), outputs  # type: ignore[return-value]

        filled = [(c_int64 * self._output_axes[name])() for name in outputs]
        for index, shape in enumerate(filled):
            arrays[index].filled = shape
        statistics = self._call("run", words, inputs, arrays, communicator)
        rank = 0 if communicator is None else communicator.rank
        parts = zip(outputs.items(), arrays, filled, strict=True)
        return statistics, {name: _filled_part(out, c.data, tuple(shape), rank) for (name, out), c, shape in parts}

    def _call(
        self,
        function: str,
        words: Sequence[str],
        inputs: Mapping[str, Operand],
        outputs: ctypes.Array[_Array],
        communicator: Any,
    ) -> str:
        request = _Call(
            ABI_VERSION,
            len(words),
            _word_list(tuple(words)),
            len(inputs),
            _array_list(inputs),
            len(outputs),
            outputs,
            None if communicator is None else ctypes.pointer(c_int32(communicator.py2f())),
            # Python's own handler then raises KeyboardInterrupt, as soon as the call has returned.
            threading.current_thread() is threading.main_thread(),
        )
        reply = c_char_p()
        status = self._functions[function](ctypes.byref(request), ctypes.byref(reply))
        text = (reply.value or b"").decode(errors="replace")
        if status != 0:
            raise self.fault(text)
        return text
