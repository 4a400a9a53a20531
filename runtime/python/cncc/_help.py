"""What `help(graph)` shows."""

from collections.abc import Mapping
from typing import Any

from ._arguments import element_type


def _section(heading: str, rows: list[tuple[str, str]]) -> str:
    width = max((len(name) for name, _ in rows), default=0)
    return f"\n{heading}:\n" + "".join(f"  {name:{width}}  {text}\n" for name, text in rows) if rows else ""


def _parameter_row(parameter: Mapping[str, Any]) -> tuple[str, str]:
    default = "" if parameter["default"] is None else f" (default {parameter['default']})"
    return parameter["name"], parameter["declared"] + default


def _array_row(array: Mapping[str, Any]) -> tuple[str, str]:
    fields = ", ".join(element_type(field | {"fields": []}).name for field in array["fields"])
    element = f"{array['declared']}({fields})" if array["type"].startswith("V") else element_type(array).name
    return array["name"], element + (f"[{', '.join(array['shape'])}]" if array["shape"] else "")


def graph_help(description: Mapping[str, Any]) -> str:
    parameters = [_parameter_row(parameter) for parameter in description["sizes"] + description["values"]]
    return (
        f"Runs the graph {description['name']}. Give its inputs and parameters by name.\n"
        + _section("Inputs", [_array_row(array) for array in description["inputs"]])
        + _section("Parameters (sizes that the inputs' shapes fix may be left out)", parameters)
        + "".join(f"  requires {text}\n" for text in description["requirements"])
        + _section("Outputs", [_array_row(array) for array in description["outputs"]])
        + "\nhelp(cncc.Graph) describes its methods: using, into and explain.\n"
    )
