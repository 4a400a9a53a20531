"""A built graph as a function."""

import difflib
import functools
import html
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import as_input, as_output, element_type, option_words, parameter_word
from ._compiler import Source
from ._error import Error
from ._help import graph_help
from ._layout import Distributed
from ._library import Library, Operand, Unmade

Folders = Iterable[str | os.PathLike[str]]
_Prepared = tuple[list[str], dict[str, Operand], dict[str, Operand | Unmade]]  # Words, inputs and outputs.
_MOST_KNOWN_SHAPES = 256


class Result(dict[str, Any]):
    """A run's outputs by name."""

    _statistics: str  # Parsing it would be a tenth of a small call's time, so that waits until it is wanted.

    @functools.cached_property
    def stats(self) -> dict[str, Any]:
        """The fields of --stats."""
        return dict(json.loads(self._statistics))

    @property
    def sizes(self) -> dict[str, int]:
        """The value of each size, which a `stop` may have chosen."""
        return dict(self.stats["sizes"])


class Explanation(str):
    """Text that a notebook and a prompt show as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


class Graph:
    """A built graph, from `load` or `loads`. Call it with its inputs and parameters by name.

    It never changes, and any number of threads may call it at once.
    """

    def __init__(self, source: Source, library: Library) -> None:
        description = library.description
        self.name: str = description["name"]
        self.__doc__ = graph_help(description)
        self._source = source
        self._library = library
        sizes = {size["name"] for size in description["sizes"]}
        self._parameters = sizes | {value["name"] for value in description["values"]}
        self._shaping = self._parameters if description["derived_sizes"] else sizes  # Shapes depend on only these.
        self._growing = {array["name"] for array in description["outputs"] if array["grows"]}
        self._inputs = {array["name"]: element_type(array) for array in description["inputs"]}
        self._outputs = {array["name"]: element_type(array) for array in description["outputs"]}
        self._known_shapes: dict[object, dict[str, Any]] = {}
        self._options: dict[str, list[str]] = {}
        self._communicator: Any = None
        self._targets: dict[str, object] = {}

    def using(self, /, **options: Any) -> "Graph":
        """The same graph with these run options, such as `threads=2` or `tile=(32, 64)`.

        `communicator` is one of mpi4py's, whose ranks then make each call together.
        """
        graph = self._copy()
        graph._communicator = options.pop("communicator", self._communicator)
        if graph._communicator is not None and not hasattr(graph._communicator, "py2f"):
            raise self._library.fault("the communicator must be one of mpi4py's")
        graph._options = self._options | {name: list(option_words(name, value)) for name, value in options.items()}
        return graph

    def into(self, /, **outputs: object) -> "Graph":
        """The same graph, which stores these outputs in the caller's arrays. They may share memory with inputs."""
        graph = self._copy()
        graph._targets = self._targets | outputs
        return graph

    def __call__(self, inputs: Mapping[str, object] | None = None, /, **arguments: object) -> Result:
        """Runs the graph. `inputs` is for an input that has the same name as a parameter."""
        ranks = self._communicator
        prepared = (
            self._prepare(inputs, arguments, True) if ranks is None else self._prepare_together(inputs, arguments)
        )
        statistics, outputs = self._library.run(*prepared, ranks)

        result = Result(dict.fromkeys(self._outputs))
        result._statistics = statistics
        for warning in () if '"warnings": []' in statistics else result.stats["warnings"]:
            warnings.warn(f"{self.name}: {warning}", RuntimeWarning, stacklevel=2)
        for name, array in outputs.items():
            is_scalar = isinstance(array, np.ndarray) and array.ndim == 0 and name not in self._targets
            result[name] = array[()] if is_scalar else array  # type: ignore[index]
        return result

    def explain(self, inputs: Mapping[str, object] | None = None, /, **arguments: object) -> Explanation:
        """How a call with these arguments would run, and why. Sizes can take the place of inputs.

        `graph.using(ranks=4).explain(N=1000)` is about a run on four ranks.
        """
        size_words, other_words, operands = self._sort(inputs, arguments)
        if self._communicator is not None and "ranks" not in self._options:
            other_words.append(f"--ranks={self._communicator.size}")
        return Explanation(self._library.ask("explain", size_words + other_words, operands).rstrip())

    def __repr__(self) -> str:
        return f"<cncc.Graph {self.name}({', '.join(self._inputs)}) -> {', '.join(self._outputs)}>"

    def _repr_svg_(self) -> str | None:
        try:
            return self._source.picture()
        except Error:  # Without Graphviz, a notebook shows the text above.
            return None

    def _copy(self) -> "Graph":
        graph = object.__new__(Graph)
        graph.__dict__.update(self.__dict__)
        return graph

    def _unknown(self, kind: str, name: str, names: Iterable[str]) -> Error:
        close = difflib.get_close_matches(name, list(names), n=1)
        hint = f"; did you mean '{close[0]}'?" if close else f"; it has {', '.join(sorted(names)) or 'none'}"
        if name in self._outputs and kind != "output":
            hint = f"; to store that output in an array of yours, call graph.into({name}=array)(...)"
        return self._library.fault(f"the graph has no {kind} '{name}'{hint}")

    def _sort(
        self, inputs: Mapping[str, object] | None, arguments: Mapping[str, object]
    ) -> tuple[list[str], list[str], dict[str, Operand]]:
        """The words that shapes depend on, those of other parameters and options, and the inputs."""
        if inputs is not None and not isinstance(inputs, Mapping):
            raise self._library.fault(f"give the inputs by name: {', '.join(self._inputs) or 'it has none'}")
        given = {} if inputs is None else dict(inputs)
        size_words: list[str] = []
        other_words = [word for words in self._options.values() for word in words]
        for name, value in arguments.items():
            if name not in self._parameters:
                given[name] = value
            elif value is not None:
                try:
                    (size_words if name in self._shaping else other_words).append(parameter_word(name, value))
                except ValueError as error:
                    raise self._library.fault(str(error)) from None
        operands = {}
        for name, value in given.items():
            if name not in self._inputs:
                raise self._unknown("input or parameter", name, [*self._inputs, *self._parameters])
            try:
                if value is not None:
                    operands[name] = as_input(value, self._inputs[name])
            except ValueError as error:
                raise self._library.fault(f"input {name}: {error}") from None
        return size_words, other_words, operands

    def _shapes(self, size_words: list[str], operands: Mapping[str, Operand]) -> dict[str, Any]:
        key = (*size_words, *((name, operand.shape) for name, operand in operands.items()))
        if (known := self._known_shapes.get(key)) is None:
            if len(self._known_shapes) >= _MOST_KNOWN_SHAPES:
                self._known_shapes.clear()
            known = self._known_shapes[key] = json.loads(self._library.ask("shapes", size_words, operands))["shapes"]
        return known

    def _prepare(
        self, inputs: Mapping[str, object] | None, arguments: Mapping[str, object], holds_whole: bool
    ) -> _Prepared:
        """Only the rank that holds whole arrays has the outputs that the caller did not give."""
        size_words, other_words, operands = self._sort(inputs, arguments)
        outputs: dict[str, Operand | Unmade] = {}
        for name, target in self._targets.items():
            if name not in self._outputs:
                raise self._unknown("output", name, self._outputs)
            try:
                if target is not None and (holds_whole or isinstance(target, Distributed)):
                    outputs[name] = as_output(target)
            except ValueError as error:
                raise self._library.fault(f"output {name}: {error}") from None
        if not holds_whole:
            return size_words + other_words, operands, outputs

        if len(operands) < len(self._inputs):
            missing = next(name for name in self._inputs if name not in operands)
            how = f"{{'{missing}': ARRAY}} first" if missing in self._parameters else f"{missing}=ARRAY"
            raise self._library.fault(f"the input {missing} is missing: add {how}")
        shapes = self._shapes(size_words, operands)
        for name, dtype in self._outputs.items():
            try:
                if name not in outputs:
                    outputs[name] = Unmade(dtype) if name in self._growing else np.empty(shapes[name], dtype)
            except (MemoryError, ValueError) as error:
                raise self._library.fault(f"output {name} does not fit in memory: {error}") from None
        return size_words + other_words, operands, outputs

    def _prepare_together(self, inputs: Mapping[str, object] | None, arguments: Mapping[str, object]) -> _Prepared:
        """If one rank alone raised, the others would wait for it for ever."""
        ranks = self._communicator
        fault = None
        try:
            prepared = self._prepare(inputs, arguments, holds_whole=ranks.rank == 0)
        except Exception as error:
            fault = str(error) if isinstance(error, Error) else f"{error!r} on rank {ranks.rank}"
        if faults := [text for text in ranks.allgather(fault) if text is not None]:
            raise Error(faults[0])
        return prepared


def _build(source: Source, **flags: bool) -> Graph:
    return Graph(source, source.build(["--" + name.replace("_", "-") for name, is_set in flags.items() if is_set]))


def load(
    path: str | os.PathLike[str],
    *,
    include: Folders = (),
    define: Mapping[str, object] | None = None,
    fast_math: bool = False,
    gpu: bool = False,
    trap_nan: bool = False,
    debug: bool = False,
) -> Graph:
    """Builds the graph in a file, unless the cache has it.

    A file that is not there is looked for in the `include` folders and in the standard library. `define` sets the
    graph's constants and types, as in `{"Real": "float"}`.
    """
    source = Source(os.fspath(path), None, _source_options(include, define))
    return _build(source, fast_math=fast_math, gpu=gpu, trap_nan=trap_nan, debug=debug)


def loads(
    text: str,
    *,
    name: str = "graph",
    include: Folders = (),
    define: Mapping[str, object] | None = None,
    fast_math: bool = False,
    gpu: bool = False,
    trap_nan: bool = False,
    debug: bool = False,
) -> Graph:
    """Builds the graph in a string, as `load` does that in a file. It finds other files in the current folder."""
    if Path(name).name != name:
        raise Error(f"'{name}' cannot name a graph")
    source = Source(f"{name}.cnc", text, (f"-I{os.getcwd()}", *_source_options(include, define)))
    return _build(source, fast_math=fast_math, gpu=gpu, trap_nan=trap_nan, debug=debug)


def _source_options(include: Folders, define: Mapping[str, object] | None) -> tuple[str, ...]:
    folders: Folders = [include] if isinstance(include, str | os.PathLike) else include
    definitions = (f"-D{name}={value}" for name, value in (define or {}).items())
    return *(f"-I{os.path.abspath(folder)}" for folder in folders), *definitions
