"""HBase's real Thrift gateway, in each mode that clusters run it in."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

from .access import ClusterAccess
from .certificates import KEYSTORE_PASSWORD, Certificates, certificates_in
from .errors import LocalHBaseError
from .jars import HBASE_VERSION, hbase_jars
from .java import Settings, java_command, write_hbase_configuration
from .kdc import CLIENT_USER, GATEWAY_PRINCIPAL, HBASE_PRINCIPAL, HTTP_PRINCIPAL, Kdc
from .ports import LOOPBACK
from .service import Service
from .settings import KERBEROS
from .workspace import Workspace

GATEWAY_VERSIONS = ("2.2.6", "2.3.3", "2.4.17", "2.5.8", HBASE_VERSION)

# These log in from the keytab, but the threads that answer SASL do not see that login.
_VERSIONS_THAT_NEED_JAAS = ("2.2.6", "2.3.3")
_JAAS = """\
com.sun.security.jgss.krb5.accept {{
  com.sun.security.auth.module.Krb5LoginModule required
    principal="{principal}" keyTab="{keytab}" useKeyTab=true storeKey=true isInitiator=false;
}};
"""


@dataclass(frozen=True)
class Mode:
    arguments: tuple[str, ...] = ()
    scheme: str = "thrift"
    main_class: str = "org.apache.hadoop.hbase.thrift2.ThriftServer"
    kerberos: bool = False
    sasl_protection: str | None = None
    # HBase's gateway cannot ask for one, so a TLS terminator stands in front of it.
    client_certificate: bool = False


MODES = {
    "binary": Mode(),
    "framed": Mode(("-f",)),
    "compact": Mode(("-c",)),
    "framed-compact": Mode(("-f", "-c")),
    "hsha": Mode(("-hsha",)),
    "nonblocking": Mode(("-nonblocking",)),
    "threadedselector": Mode(("-threadedselector",)),
    "thrift1": Mode(main_class="org.apache.hadoop.hbase.thrift.ThriftServer"),
    "http": Mode(scheme="http"),
    "https": Mode(scheme="https"),
    "https-client-cert": Mode(scheme="https", client_certificate=True),
    "sasl-authentication": Mode(kerberos=True, sasl_protection="authentication"),
    "sasl-integrity": Mode(kerberos=True, sasl_protection="integrity"),
    "sasl-privacy": Mode(kerberos=True, sasl_protection="privacy"),
    "spnego": Mode(scheme="http", kerberos=True),
}


class Gateway:
    """A gateway to `cluster`. Its port is known before `start`, and is kept across restarts.

    `workspace` is where it lives, by default beside the cluster. `name` tells apart gateways of
    one mode and version. `settings` are added to its hbase-site.xml.
    """

    def __init__(
        self,
        cluster: ClusterAccess,
        mode: str = "binary",
        version: str = HBASE_VERSION,
        *,
        workspace: Workspace | None = None,
        name: str | None = None,
        settings: Settings | None = None,
    ) -> None:
        if mode not in MODES:
            raise LocalHBaseError(f"no gateway mode {mode!r}; there are: {', '.join(MODES)}")
        self.mode = mode
        self.version = version
        self._cluster = cluster
        self._traits = MODES[mode]
        self._workspace = workspace or cluster.workspace
        self._extra_settings = settings or {}
        name = "-".join(filter(None, ["gateway", mode, version, name]))
        self.service = self._workspace.service(name)
        self._entrance = self.service
        if self._traits.client_certificate:
            self._entrance = self._workspace.service(f"{name}-tls")

    @property
    def host(self) -> str:
        # Certificates and service principals name a host, not an address.
        return "localhost" if self._traits.kerberos or self._traits.scheme == "https" else LOOPBACK

    @property
    def port(self) -> int:
        return self._entrance.port

    @property
    def url(self) -> str:
        return f"{self._traits.scheme}://{self.host}:{self.port}"

    @property
    def running(self) -> bool:
        return self.service.running and self._entrance.running

    @property
    def certificates(self) -> Certificates:
        return certificates_in(self._workspace)

    @property
    def kdc(self) -> Kdc:
        return self._cluster.kdc if self._cluster.profile.secured else Kdc(self._workspace)

    def client_environment(self) -> dict[str, str]:
        """The variables that point a client at this gateway, with a ticket if it needs one."""
        kerberos = self.kdc.client_environment() if self._traits.kerberos else {}
        return {"HBASE_PRESPLIT_SERVER": self.url, **kerberos}

    def start(self) -> Gateway:
        """Start it unless it runs, and return once it listens."""
        self._cluster.require_running()
        self._workspace.claim()
        with self.service.start_lock():
            if self._traits.kerberos:
                self.kdc.start()
            try:
                if not self.service.running:
                    self._start_java()
                if not self._entrance.running:
                    self._start_tls_terminator(self._entrance)
            except BaseException:
                self.stop()
                raise
        return self

    def stop(self) -> None:
        """Kill it, as a crash would."""
        self._entrance.stop()
        self.service.stop()

    def restart(self) -> Gateway:
        self.stop()
        return self.start()

    def _start_java(self) -> None:
        folder = self.service.folder
        write_hbase_configuration(
            folder,
            {
                "hbase.tmp.dir": folder / "tmp",
                **self._cluster.public_settings(),
                # Its web page would listen on every address.
                "hbase.thrift.info.port": -1,
                **self._http_settings(),
                **self._kerberos_settings(),
                **self._extra_settings,
            },
        )
        flags = ["-Xms32m", "-Xmx1g", *self._kerberos_flags()]
        classpath = hbase_jars(self.version).classpath()
        java = java_command(folder, classpath, self._traits.main_class, flags)
        address = ["-b", LOOPBACK, "-p", str(self.service.port)]
        self.service.start([*java, *address, *self._traits.arguments, "start"])

    def _start_tls_terminator(self, terminator: Service) -> None:
        certificates = self.certificates
        terminator.start(
            [
                sys.executable,
                str(Path(__file__).with_name("tls_terminator.py")),
                f"--port={terminator.port}",
                f"--backend-port={self.service.port}",
                f"--certificate={certificates.server_certificate}",
                f"--key={certificates.server_key}",
                f"--client-ca={certificates.ca}",
            ]
        )

    def _http_settings(self) -> Settings:
        if self._traits.scheme == "thrift":
            return {}
        http = {"hbase.regionserver.thrift.http": True}
        if self._traits.scheme == "http" or self._traits.client_certificate:
            return http
        return {
            **http,
            "hbase.thrift.ssl.enabled": True,
            "hbase.thrift.ssl.keystore.store": self.certificates.keystore,
            "hbase.thrift.ssl.keystore.password": KEYSTORE_PASSWORD,
            "hbase.thrift.ssl.keystore.keypassword": KEYSTORE_PASSWORD,
        }

    def _kerberos_flags(self) -> list[str]:
        if not self._traits.kerberos:
            return self._cluster.java_flags()
        flags = [f"-Djava.security.krb5.conf={self.kdc.config}"]
        if self._traits.sasl_protection and self.version in _VERSIONS_THAT_NEED_JAAS:
            jaas = self.service.folder / "jaas.conf"
            jaas.write_text(_JAAS.format(principal=self._principal, keytab=self.kdc.service_keytab))
            flags.append(f"-Djava.security.auth.login.config={jaas}")
            flags.append("-Djavax.security.auth.useSubjectCredsOnly=false")
        return flags

    @property
    def _principal(self) -> str:
        return GATEWAY_PRINCIPAL if self._cluster.profile.secured else HBASE_PRINCIPAL

    def _kerberos_settings(self) -> Settings:
        secured = self._cluster.profile.secured
        if not (self._traits.kerberos or secured):
            return {}
        login: Settings = {
            **KERBEROS,
            "hbase.thrift.keytab.file": self.kdc.service_keytab,
            "hbase.thrift.kerberos.principal": self._principal,
            # A gateway may be secured alone, so that one cluster serves every mode.
            "hbase.ipc.client.fallback-to-simple-auth-allowed": not secured,
        }
        if not self._traits.kerberos:
            return login
        if self._traits.sasl_protection:
            return {**login, "hbase.thrift.security.qop": self._traits.sasl_protection}
        return {
            **login,
            "hbase.thrift.spnego.principal": HTTP_PRINCIPAL,
            "hbase.thrift.spnego.keytab.file": self.kdc.service_keytab,
            "hbase.thrift.support.proxyuser": True,
            f"hadoop.proxyuser.{CLIENT_USER}.hosts": "*",
            f"hadoop.proxyuser.{CLIENT_USER}.users": "*",
        }
