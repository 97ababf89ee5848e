"""A test stand: a running cluster of some kind, with the means to use it and to look into it."""

import itertools
import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from localhbase import Cluster, HBaseShell, OpenTsdb, Profile, User, Workspace, temporary_workspace
from localhbase.java import Settings
from localhbase.kdc import GATEWAY_USER, SUPERUSER

from .oracle import Oracle
from .presplit import DEFAULT_TIMEOUT, Presplit, Process, Result

# In every name that this run makes, so that runs can share a cluster and clean up after themselves.
RUN_ID = f"t{secrets.token_hex(4)}"
_serial_numbers = itertools.count(1)


def unique_name(label: str = "") -> str:
    # Fixed width, so that no name is a prefix of another.
    return "_".join(filter(None, [RUN_ID, f"{next(_serial_numbers):04}", label]))


class Stand:
    def __init__(self, cluster: Cluster, workspace: Workspace) -> None:
        self.cluster = cluster
        self.workspace = workspace
        self.oracle = Oracle(cluster, workspace.folder / "oracle")
        self.shell = HBaseShell(cluster, workspace).run

    def server(self, route: str = "rpc") -> str:
        """The address on a route, "thrift" or "rpc". The gateway starts when first asked for."""
        return self.cluster.zk_url if route == "rpc" else self.cluster.default_gateway.start().url

    def flags(self, route: str = "rpc") -> list[str]:
        """The address, and whatever else this kind of cluster demands of a client."""
        flags = ["--server", self.server(route)]
        if self.cluster.profile.secured:
            flags += ["--kerberos"] if route == "rpc" else ["--kerberos", "--service", GATEWAY_USER]
        if self.cluster.profile.tls == "required" and route == "rpc":
            flags += self.tls_flags()
        return flags

    def tls_flags(self) -> list[str]:
        files = self.cluster.certificates
        identity = ["--cert-file", str(files.host_certificate), "--key-file", str(files.host_key)]
        return ["--tls", "--ca-file", str(files.ca), *identity]

    def start(
        self,
        product: Presplit,
        *arguments: object,
        route: str = "rpc",
        user: User | None = None,
        **options: Any,
    ) -> Process:
        """Start the product on this cluster, asking for JSON; by default with every right."""
        if self.cluster.profile.secured:
            ticket = (user or self.cluster.kdc.user(SUPERUSER)).environment
            options["env"] = {**ticket, **(options.get("env") or {})}
        return product.start(*arguments, *self.flags(route), "--format", "json", **options)

    def run(self, product: Presplit, *arguments: object, **options: Any) -> Result:
        """The same, to its end."""
        timeout = options.pop("timeout", DEFAULT_TIMEOUT)
        return self.start(product, *arguments, **options).wait(timeout)

    def user(
        self, rights: str = "", *, namespace: str | None = None, table: str | None = None
    ) -> User:
        """A new user of a secured cluster, with rights as `Oracle.grant` gives them."""
        user = self.cluster.kdc.user(unique_name("user"))
        if rights:
            self.oracle.grant(user.name, rights, namespace=namespace, table=table)
        return user

    @contextmanager
    def opentsdb(self, settings: Settings | None = None) -> Iterator[OpenTsdb]:
        """An installation with new table names, whose TSD ends with the block."""
        name = unique_name("tsdb")
        tables = {
            f"tsd.storage.hbase.{kind}_table": f"{name}-{kind}"
            for kind in ("data", "uid", "tree", "meta")
        }
        everything = {**tables, **(settings or {})}
        installation = OpenTsdb(self.cluster, everything, workspace=self.workspace, name=name)
        try:
            yield installation
        finally:
            installation.stop()


@contextmanager
def open_stand(profile: Profile, variable: str = "") -> Iterator[Stand]:
    """On the running cluster that the environment variable names, or else on a new one."""
    folder = os.environ.get(variable)
    with temporary_workspace() as workspace:
        cluster = Cluster(Workspace(folder) if folder else workspace, profile)
        if folder:
            cluster.require_running()
        stand = Stand(cluster.start(gateway=False), workspace)
        with closing(stand.oracle):
            yield stand
            if folder:
                stand.oracle.drop_containing(RUN_ID)
