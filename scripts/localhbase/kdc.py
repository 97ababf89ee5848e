"""A real MIT Kerberos KDC for a throwaway realm, apart from the machine's own set-up."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from .cache import locked
from .ports import LOOPBACK
from .tools import find_program, run_tool
from .workspace import Workspace

REALM = "PRESPLIT.TEST"
CLIENT_USER = "operator"
CLIENT_PRINCIPAL = f"{CLIENT_USER}@{REALM}"
HBASE_PRINCIPAL = f"hbase/localhost@{REALM}"
SUPERUSER = "admin"
GATEWAY_USER = "thrift"
GATEWAY_PRINCIPAL = f"{GATEWAY_USER}/localhost@{REALM}"
HTTP_PRINCIPAL = f"HTTP/localhost@{REALM}"

_CLIENT_CONFIG = """\
[libdefaults]
default_realm = {realm}
dns_canonicalize_hostname = false
dns_lookup_kdc = false
dns_lookup_realm = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1

[realms]
{realm} = {{
  kdc = {address}
}}

[domain_realm]
localhost = {realm}
"""
_SERVER_CONFIG = """\
[kdcdefaults]
kdc_listen = {address}
kdc_tcp_listen = {address}

[realms]
{realm} = {{
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
  max_life = 30d
}}

[logging]
kdc = STDERR
"""


@dataclass(frozen=True)
class User:
    name: str
    principal: str
    keytab: Path
    environment: dict[str, str]  # of a client that holds this user's ticket


class Kdc:
    realm = REALM
    client_principal = CLIENT_PRINCIPAL

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.service = workspace.service("kdc")
        folder = self.service.folder
        self.config = folder / "krb5.conf"
        self.client_keytab = folder / "client.keytab"
        self.service_keytab = folder / "service.keytab"
        self.ticket_cache = folder / "tickets"
        self._server_config = folder / "kdc.conf"

    def client_environment(self) -> dict[str, str]:
        """The variables of a client that holds a ticket."""
        return {"KRB5_CONFIG": str(self.config), "KRB5CCNAME": f"FILE:{self.ticket_cache}"}

    def start(self) -> "Kdc":
        """Start it unless it runs, and put the client's ticket in `ticket_cache`."""
        self._workspace.claim()
        with self.service.start_lock():
            if not self.service.running:
                if not self.client_keytab.exists():
                    self._create_realm()
                self.service.start([find_program("krb5kdc"), "-n"], env=self._environment())
                self.kinit(self.ticket_cache)
        return self

    def stop(self) -> None:
        self.service.stop()

    def kinit(self, cache: Path, lifetime: str = "30d") -> None:
        """Put a new ticket for the client in `cache`."""
        login = ["-k", "-t", str(self.client_keytab), CLIENT_PRINCIPAL]
        run_tool(["kinit", "-c", f"FILE:{cache}", "-l", lifetime, *login], env=self._environment())

    def user(self, name: str) -> User:
        """The user of that name, who is made and given a ticket on first use."""
        folder = self.service.folder / "users"
        keytab, tickets = folder / f"{name}.keytab", folder / f"{name}.tickets"
        environment = {**self.client_environment(), "KRB5CCNAME": f"FILE:{tickets}"}
        principal = f"{name}@{REALM}"
        if name == CLIENT_USER:
            return User(name, principal, self.client_keytab, self.client_environment())
        with locked(folder / ".lock"):
            if not tickets.exists():
                self.add_principal(principal, keytab)
                run_tool(["kinit", "-l", "30d", "-k", "-t", keytab, principal], env=environment)
        return User(name, principal, keytab, environment)

    def add_principal(self, principal: str, keytab: Path) -> None:
        for request in (["addprinc", "-randkey"], ["ktadd", "-k", str(keytab)]):
            run_tool(["kadmin.local", "-p", "admin", *request, principal], env=self._environment())

    def _environment(self) -> dict[str, str]:
        return {**self.client_environment(), "KRB5_KDC_PROFILE": str(self._server_config)}

    def _create_realm(self) -> None:
        folder = self.service.folder
        values = {"realm": REALM, "address": f"{LOOPBACK}:{self.service.port}", "folder": folder}
        self.config.write_text(_CLIENT_CONFIG.format(**values))
        self._server_config.write_text(_SERVER_CONFIG.format(**values))
        # An interrupted attempt may have left a database behind.
        for leftover in [*folder.glob("principals*"), self.service_keytab]:
            leftover.unlink(missing_ok=True)
        run_tool(["kdb5_util", "create", "-s", "-P", secrets.token_hex()], env=self._environment())
        self.add_principal(HBASE_PRINCIPAL, self.service_keytab)
        self.add_principal(GATEWAY_PRINCIPAL, self.service_keytab)
        self.add_principal(HTTP_PRINCIPAL, self.service_keytab)
        self.add_principal(CLIENT_PRINCIPAL, self.client_keytab)
