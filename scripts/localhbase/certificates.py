"""A throwaway certificate authority, with a server and a client certificate."""

from pathlib import Path

from .cache import fill_once
from .java import java_home
from .tools import run_tool
from .workspace import Workspace

KEYSTORE_PASSWORD = "local-hbase"


class Certificates:
    """PEM files. The server's certificate names localhost only: 127.0.0.1 is a mismatch."""

    def __init__(self, folder: Path) -> None:
        self.ca = folder / "ca.pem"
        self.server_certificate = folder / "server.pem"
        self.server_key = folder / "server.key"
        self.client_certificate = folder / "client.pem"
        self.client_key = folder / "client.key"
        # HBase holds a client's certificate against its host, so it refuses the one above.
        self.host_certificate = folder / "host.pem"
        self.host_key = folder / "host.key"
        # A key and its certificate in one file, as HBase's key stores in PEM have them.
        self.server_bundle = folder / "server-bundle.pem"
        self.host_bundle = folder / "host-bundle.pem"
        # An authority that signed nothing here, for tests of an untrusted certificate.
        self.unrelated_ca = folder / "unrelated-ca.pem"
        self.unrelated_ca_key = folder / "unrelated-ca.key"
        self.keystore = folder / "server.jks"


def certificates_in(workspace: Workspace) -> Certificates:
    return Certificates(fill_once(workspace.folder / "certificates", _generate))


def _generate(folder: Path) -> None:
    def issue(name: str, subject: str, *extensions: str, signed: bool = False) -> None:
        command = ["openssl", "req", "-x509", "-days", "365", "-subj", f"/CN={subject}"]
        command += ["-newkey", "rsa:2048", "-noenc", "-keyout", f"{name}.key"]
        command += ["-out", f"{name}.pem", *(f"-addext={extension}" for extension in extensions)]
        if signed:
            command += ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext=basicConstraints=CA:FALSE"]
        run_tool(command, cwd=folder)

    issue("ca", "local-hbase CA", "keyUsage=keyCertSign")
    issue("unrelated-ca", "unrelated CA", "keyUsage=keyCertSign")
    issue("server", "localhost", "subjectAltName=DNS:localhost", signed=True)
    issue("client", "operator", "extendedKeyUsage=clientAuth", signed=True)
    names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
    issue("host", "localhost", names, "extendedKeyUsage=clientAuth", signed=True)
    for name in ("server", "host"):
        parts = [(folder / f"{name}.{kind}").read_text() for kind in ("key", "pem")]
        (folder / f"{name}-bundle.pem").write_text("".join(parts))

    bundle = ["openssl", "pkcs12", "-export", "-in", "server.pem", "-inkey", "server.key"]
    run_tool([*bundle, "-out", "server.p12", "-passout", f"pass:{KEYSTORE_PASSWORD}"], cwd=folder)
    convert = [str(java_home() / "bin" / "keytool"), "-importkeystore", "-noprompt"]
    convert += ["-srckeystore", "server.p12", "-srcstorepass", KEYSTORE_PASSWORD]
    convert += ["-destkeystore", "server.jks", "-deststorepass", KEYSTORE_PASSWORD]
    run_tool([*convert, "-deststoretype", "JKS"], cwd=folder)
