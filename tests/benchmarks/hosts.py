"""Two hosts on one machine: network namespaces of our own, joined by a link with a delay. It needs root."""

import contextlib
import dataclasses
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import BenchmarkError, output_of

ADDRESSES = ("10.99.0.1", "10.99.0.2")


@dataclasses.dataclass(frozen=True)
class Hosts:
    names: tuple[str, str]
    folder: Path

    def prefix(self) -> list[str]:
        """The command that follows runs on the first host, and its `mpirun -n 2` puts a rank on each."""
        settings = {
            "plm_rsh_agent": self.folder / "agent",
            "orte_default_hostfile": self.folder / "hostfile",
            "oob_tcp_if_include": "10.99.0.0/24",
            "btl_tcp_if_include": "10.99.0.0/24",
            "pml": "ob1",
            "btl": "tcp,self",
            "mpi_yield_when_idle": 1,
        }
        return ["ip", "netns", "exec", self.names[0], "env", *(f"OMPI_MCA_{n}={v}" for n, v in settings.items())]

    def cut(self) -> None:
        """Packets vanish, and neither host is told."""
        rules = 'table ip cut { chain arrivals { type filter hook input priority 0; iifname "tap*" drop; }; }'
        for name in self.names:
            # mpirun waits for its daemon until TCP gives up, which would take a quarter of an hour.
            output_of(["ip", "netns", "exec", name, "sysctl", "net.ipv4.tcp_retries2=6"])
            output_of(["ip", "netns", "exec", name, "nft", rules])

    def runs(self, program: Path) -> bool:
        return any(os.path.realpath(f"/proc/{process}/exe") == str(program) for process in self.processes())

    def processes(self) -> list[int]:
        return [int(number) for name in self.names for number in output_of(["ip", "netns", "pids", name]).split()]


def wait_for(what: str, is_there: Callable[[], bool]) -> None:
    for _ in range(100):
        if is_there():
            return
        time.sleep(0.05)
    raise BenchmarkError(f"{what} did not appear")


@contextlib.contextmanager
def two_hosts(folder: Path, delay_ms: int) -> Iterator[Hosts]:
    """The delay is that of each direction."""
    wire, first, second = (f"cncc-{os.getpid()}-{part}" for part in ("wire", "a", "b"))
    hosts = Hosts((first, second), folder)
    # Open MPI tells hosts apart by their names.
    enter = f'ip netns exec {shlex.quote(second)} unshare --uts sh -c "hostname second; $*"'
    (folder / "agent").write_text(f"#!/bin/sh\nshift\nexec {enter}\n")
    (folder / "agent").chmod(0o755)
    (folder / "hostfile").write_text("".join(f"{address} slots=1\n" for address in ADDRESSES))

    with contextlib.ExitStack() as undo:
        log = undo.enter_context((folder / "link.log").open("w"))

        def start(*command: object) -> None:
            words = ["ip", "netns", "exec", wire, "nice", "-n", "-10", *map(str, command)]
            process = undo.enter_context(subprocess.Popen(words, stdin=subprocess.PIPE, stdout=log, stderr=log))
            undo.callback(process.kill)

        for name in (wire, first, second):
            output_of(["ip", "netns", "add", name])
            undo.callback(output_of, ["ip", "netns", "delete", name])
        socket = folder / f"hub-{delay_ms}"
        start("vde_switch", "--hub", "--tap", "tap0", "--sock", socket)
        wait_for("the hub", (socket / "ctl").exists)
        start("wirefilter", "-v", f"{socket}:tap://tap1", "-d", delay_ms)
        wait_for("the link", lambda: "tap1" in output_of(["ip", "-n", wire, "link"]))
        for number, (name, address) in enumerate(zip(hosts.names, ADDRESSES, strict=True)):
            output_of(["ip", "-n", wire, "link", "set", f"tap{number}", "netns", name])
            output_of(["ip", "-n", name, "address", "add", f"{address}/24", "dev", f"tap{number}"])
            for device in ("lo", f"tap{number}"):
                output_of(["ip", "-n", name, "link", "set", device, "up"])
        yield hosts
