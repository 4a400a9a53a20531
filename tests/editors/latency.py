#!/usr/bin/env python3
"""Prints the processor time, in ms, that `cncc lsp` spends on an edit and on its slowest request, for each graph."""

import ctypes
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

COMPILER = Path(__file__).resolve().parents[2] / "build/bin/cncc"
REQUESTS = ("hover", "definition", "references", "rename", "completion", "documentSymbol")


def milliseconds(server: subprocess.Popen[bytes], method: str, params: dict[str, Any]) -> float:
    """From sending a message until the server's next one."""
    assert server.stdin and server.stdout
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(server.pid, ctypes.byref(clock))
    name = method if method == "initialize" else f"textDocument/{method}"
    message = {"method": name, "params": params} | ({} if method == "didOpen" else {"id": 1})
    body = json.dumps(message).encode()
    start = time.clock_gettime(clock.value)
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    length = int(server.stdout.readline().split()[1])
    assert "error" not in json.loads(server.stdout.read(length + 2))
    return 1000 * (time.clock_gettime(clock.value) - start)


for path in map(Path, sys.argv[1:]):
    text = path.read_text()
    file = {"textDocument": {"uri": path.resolve().as_uri(), "version": 1, "text": text}}
    first_size = {"line": text[: text.index("\nparam ") + 1].count("\n"), "character": len("param ")}
    question = file | {"position": first_size, "newName": "renamed", "context": {"includeDeclaration": True}}
    with subprocess.Popen([COMPILER, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        milliseconds(server, "initialize", {})
        edit = statistics.median(milliseconds(server, "didOpen", file) for _ in range(5))
        request = max(milliseconds(server, method, question) for method in REQUESTS)
    print(f"{path.name:20} edit {edit:4.0f}   request {request:4.0f}")
