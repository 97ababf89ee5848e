"""The command line of scripts/local-hbase."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from types import FrameType

from .cache import cache_root
from .cluster import Cluster
from .errors import LocalHBaseError
from .gateway import GATEWAY_VERSIONS, MODES, Gateway
from .jars import HBASE_VERSION, OPENTSDB_JARS, SHELL_JARS, hbase_jars
from .shell import HBaseShell
from .workspace import Workspace, temporary_workspace

_STOP_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_SIGNAL_STATUS_BASE = 128
_COMMAND_GRACE_SECONDS = 10


def start(options: argparse.Namespace) -> int:
    _print_exports(_cluster_environment(_start(_cluster(options))))
    return 0


def stop(options: argparse.Namespace) -> int:
    _cluster(options).stop()
    return 0


def status(options: argparse.Namespace) -> int:
    cluster = _cluster(options)
    for service in cluster.workspace.services():
        if service.running:
            print(f"{service.name:38} pid {service.pid:<8} port {service.port}")
    cluster.require_running()
    print(f"\nserver     {cluster.server}")
    print(f"zookeeper  {cluster.zookeeper}")
    print(f"jmx        {' '.join(cluster.jmx_addresses)}")
    return 0


def gateway(options: argparse.Namespace) -> int:
    chosen = Gateway(_cluster(options), options.mode, options.version, name=options.name)
    if options.stop:
        chosen.stop()
        return 0
    if options.restart:
        chosen.stop()
    variables = chosen.start().client_environment()
    mode = MODES[options.mode]
    if mode.scheme == "https":
        variables["LOCAL_HBASE_CA"] = str(chosen.certificates.ca)
    if mode.client_certificate:
        variables["LOCAL_HBASE_CLIENT_CERT"] = str(chosen.certificates.client_certificate)
        variables["LOCAL_HBASE_CLIENT_KEY"] = str(chosen.certificates.client_key)
    if mode.kerberos:
        variables["LOCAL_HBASE_KEYTAB"] = str(chosen.kdc.client_keytab)
        variables["LOCAL_HBASE_PRINCIPAL"] = chosen.kdc.client_principal
    _print_exports(variables)
    return 0


def shell(options: argparse.Namespace) -> int:
    command = HBaseShell(_cluster(options)).command(interactive=sys.stdin.isatty())
    os.execv(command[0], command)


def run(options: argparse.Namespace) -> int:
    if options.dir and _cluster(options).running:
        raise LocalHBaseError(f"a cluster runs in {options.dir} already, and `run` would stop it")
    scope = Workspace(options.dir).supervised() if options.dir else temporary_workspace()
    with scope as workspace:
        cluster = _start(Cluster(workspace))
        return _run_command(options.command, _cluster_environment(cluster))


def fetch(options: argparse.Namespace) -> int:
    wanted = [hbase_jars()]
    if not options.cluster_only:
        wanted += [OPENTSDB_JARS, SHELL_JARS]
    if options.all_versions:
        wanted += [hbase_jars(version) for version in GATEWAY_VERSIONS if version != HBASE_VERSION]
    for jars in wanted:
        print(jars.folder())
    return 0


def _cluster(options: argparse.Namespace) -> Cluster:
    folder = options.dir or os.environ.get("LOCAL_HBASE_DIR") or cache_root() / "cluster"
    return Cluster(Workspace(folder))


def _start(cluster: Cluster) -> Cluster:
    if not cluster.running:
        print(f"local-hbase: starting HBase {HBASE_VERSION}", file=sys.stderr)
    return cluster.start()


def _cluster_environment(cluster: Cluster) -> dict[str, str]:
    return {
        "HBASE_PRESPLIT_SERVER": cluster.server,
        "LOCAL_HBASE_DIR": str(cluster.workspace.folder),
    }


def _print_exports(variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(value)}")


def _run_command(command: list[str], variables: Mapping[str, str]) -> int:
    child = subprocess.Popen(command, env={**os.environ, **variables})
    try:
        code = child.wait()
    finally:
        child.terminate()
        try:
            child.wait(_COMMAND_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
    return code if code >= 0 else _SIGNAL_STATUS_BASE - code


def _exit_on_signal(number: int, _frame: FrameType | None) -> None:
    # A second signal must not cut short the clean-up that the first one starts.
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    sys.exit(_SIGNAL_STATUS_BASE + number)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="local-hbase", description=f"A real HBase {HBASE_VERSION} on loopback and free ports."
    )
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def add_verb(
        action: Callable[[argparse.Namespace], int],
        summary: str,
        default_dir: str | None = "$LOCAL_HBASE_DIR, or else one in the cache",
    ) -> argparse.ArgumentParser:
        verb = verbs.add_parser(action.__name__, help=summary, description=summary)
        verb.set_defaults(action=action)
        if default_dir:
            explanation = f"the cluster's folder (default: {default_dir})"
            verb.add_argument("--dir", metavar="STATE_DIR", help=explanation)
        return verb

    add_verb(start, "start a cluster and a gateway, and print their variables")
    add_verb(stop, "stop the cluster and all that was started beside it")
    add_verb(status, "list what runs; exit 1 if the cluster does not")
    add_verb(shell, "run the HBase shell, on standard input unless that is a terminal")

    verb = add_verb(gateway, "start another gateway, and print its variables")
    verb.add_argument("mode", choices=MODES, metavar="MODE", help=", ".join(MODES))
    verb.add_argument("--version", choices=GATEWAY_VERSIONS, default=HBASE_VERSION)
    verb.add_argument("--name", help="tells apart gateways of one mode and version")
    change = verb.add_mutually_exclusive_group()
    change.add_argument("--stop", action="store_true", help="stop it")
    change.add_argument("--restart", action="store_true", help="restart it on the same port")

    verb = add_verb(run, "run a command with a cluster of its own", "a temporary one")
    verb.add_argument("command", nargs="+", metavar="COMMAND", help="put -- before it")

    verb = add_verb(fetch, "fill the cache of jars now, and print its folders", None)
    extent = verb.add_mutually_exclusive_group()
    extent.add_argument("--cluster-only", action="store_true", help="not the shell or OpenTSDB")
    extent.add_argument("--all-versions", action="store_true", help="the older gateways too")
    return parser


def main() -> int:
    options = _parser().parse_args()
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, _exit_on_signal)
    try:
        return int(options.action(options))
    except (LocalHBaseError, OSError, subprocess.TimeoutExpired) as error:
        print(f"local-hbase: {error}", file=sys.stderr)
        return 1
