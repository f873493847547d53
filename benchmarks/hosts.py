"""Hosts on one machine: namespaces joined by links of limited rate, with no way out to any other network."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import psutil

from benchmarks.servers import Servers

_NAMESPACES = ("--net", "--mount", "--uts")
_SUBNET = "10.77.0"


def why_no_hosts() -> str:
    if lacking := [tool for tool in ("ip", "tc", "unshare", "nsenter") if not shutil.which(tool)]:
        return f"it needs {', '.join(lacking)}, from iproute2 and util-linux"
    tried = subprocess.run(["unshare", *_NAMESPACES, "true"], capture_output=True, text=True, check=False)
    return f"making namespaces takes root: {tried.stderr.strip()}" if tried.returncode else ""


class Host(Servers):
    """Its `disk` has the same path on every host, and what it holds is this host's alone."""

    def __init__(self, folder: Path, name: str, address: str) -> None:
        super().__init__(folder)
        self.name, self.address, self.disk = name, address, folder / "disk"
        # The namespaces last as long as a process is in them, and this one ends with its pipe.
        holding = ["unshare", *_NAMESPACES, "sh", "-c", "echo; read -r _"]
        self.holder = psutil.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            raise RuntimeError(f"could not make the namespaces of {name}")
        self.disk.mkdir(parents=True, exist_ok=True)
        self.prefix = ("nsenter", f"--target={self.holder.pid}", *_NAMESPACES, "env", f"--chdir={self.disk}")
        self.run("mount", "-t", "tmpfs", "disk", self.disk)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self.holder.communicate()

    def start(
        self, name: str, *command: object, ready: str, environment: Mapping[str, str] | None = None
    ) -> psutil.Popen:
        own = {**(environment or {}), "SPARK_LOCAL_IP": self.address, "SPARK_LOCAL_DIRS": str(self.disk)}
        return super().start(name, *command, ready=ready, environment=own)

    def traffic_bytes(self) -> tuple[int, int]:
        """Received, and sent."""
        counts = Path(f"/proc/{self.holder.pid}/net/dev").read_text().partition("eth0:")[2].split()
        return int(counts[0]), int(counts[8])


class Network:
    """Use it as a context manager. `rate` is each link's, each way, as tc spells it."""

    def __init__(self, folder: Path, names: list[str], rate: str) -> None:
        self._switch = Host(folder, "switch", "")
        self.hosts = {name: Host(folder, name, f"{_SUBNET}.{n}") for n, name in enumerate(names, 1)}
        known = "".join(f"{host.address} {name}\n" for name, host in self.hosts.items())
        (folder / "hosts").write_text(f"127.0.0.1 localhost\n{known}")
        self._switch.run(*["ip", "link", "add", "switch", "up", "type", "bridge"])
        limit = f"root tbf rate {rate} burst 256kb latency 100ms"
        for name, host in self.hosts.items():
            for place, command in [
                (self._switch, f"ip link add name {name} type veth peer name eth0 netns {host.holder.pid}"),
                (self._switch, f"ip link set dev {name} master switch up"),
                (self._switch, f"tc qdisc add dev {name} {limit}"),
                (host, f"ip address add {host.address}/24 dev eth0"),
                (host, "ip link set eth0 up"),
                (host, "ip link set lo up"),
                (host, f"tc qdisc add dev eth0 {limit}"),
                (host, f"hostname {name}"),
            ]:
                place.run(*command.split())
            host.run("mount", "--bind", folder / "hosts", "/etc/hosts")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for host in (*self.hosts.values(), self._switch):
            host.__exit__()

    def cut(self, name: str) -> None:
        """As a pulled cable does: nobody is told."""
        self._switch.run("ip", "link", "set", "dev", name, "nomaster")
