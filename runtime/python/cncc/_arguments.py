"""From Python's values to the words and the arrays of a call. Faults are ValueErrors."""

import numbers
import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._layout import Distributed
from ._library import Operand

_WHOLE_NUMBERS = (int, np.integer, np.bool_)


def element_type(array: Mapping[str, Any]) -> np.dtype[Any]:
    """Of an array in a graph's description. C++ does not tell the names of a struct's fields."""
    whole: np.dtype[Any] = np.dtype(array["type"])
    if not array["fields"]:
        return whole
    return np.dtype(
        {
            "names": [f"f{index}" for index in range(len(array["fields"]))],
            "formats": [field["type"] for field in array["fields"]],
            "offsets": [field["offset"] for field in array["fields"]],
            "itemsize": whole.itemsize,
        }
    )


def parameter_word(name: str, value: object) -> str:
    """Every number keeps all its bits."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, _WHOLE_NUMBERS):
        return f"{name}={int(value)}"
    if isinstance(value, np.longdouble):
        return f"{name}={value!s}L"
    if isinstance(value, numbers.Real):
        return f"{name}={float(value)!r}"
    if isinstance(value, numbers.Complex):
        return f"{name}={float(value.real)!r}{float(value.imag):+}j"
    raise ValueError(f"the parameter {name} must be a number, and not of type {type(value).__name__}")


def option_words(name: str, value: object) -> Iterator[str]:
    """`tile=(32, 64)` is `--tile=32x64`, and `place={"relax": ("*", "block")}` is `--place=relax=*,block`."""

    def text(setting: object) -> str:
        if isinstance(setting, tuple | list):
            return ("," if name == "place" else "x").join(map(str, setting))
        return os.fsdecode(setting) if isinstance(setting, bytes | os.PathLike) else str(setting)

    option = "--" + name.replace("_", "-")
    if value is True:
        yield option
    elif isinstance(value, Mapping):
        yield from (f"{option}={step}={text(setting)}" for step, setting in value.items())
    elif value is not None and value is not False:
        yield f"{option}={text(value)}"


def _check_axes(array: Distributed) -> None:
    if not isinstance(array.local, np.ndarray) or not array.local.ndim == len(array.shape) == len(array.layout.grid):
        raise ValueError("its cells must be a NumPy array with as many axes as its whole shape and its layout")


def as_input(value: Any, wanted: np.dtype[Any]) -> Operand:
    """The library converts an array's type and order itself, so this copies only what is not yet an array."""
    if isinstance(value, Distributed):
        _check_axes(value)
        as_input(value.local, wanted)
        return value
    if isinstance(value, np.ndarray):
        if type(value) is not np.ndarray and np.ma.count_masked(value):  # type: ignore[no-untyped-call]
            raise ValueError("the array has masked cells; give them values with its method filled()")
        return value
    if isinstance(value, str | bytes | bytearray):
        if wanted.itemsize != 1:
            raise ValueError(f"text is raw bytes, which do not fit elements of type {wanted}")
        return np.frombuffer(value.encode() if isinstance(value, str) else value, "S1")
    try:
        return np.asarray(value, wanted if wanted.names and isinstance(value, list | tuple) else None)
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None


def as_output(value: object) -> Operand:
    if isinstance(value, Distributed):
        _check_axes(value)
        as_output(value.local)
        return value
    if not isinstance(value, np.ndarray):
        raise ValueError(f"it must be a NumPy array, and not of type {type(value).__name__}")
    if not value.flags.writeable:
        raise ValueError("the array is read-only")
    return value
