"""Fetch Java programs, with everything that they need, through Maven."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from .cache import cache_root, digest, fill_once, locked
from .java import QUICK_START_FLAGS, java_home
from .tools import run_tool

HBASE_VERSION = "2.6.1"
SHELL_VERSION = "2.4.17"
OPENTSDB_VERSION = "2.4.1"

_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
# Hadoop brings this old API, which hides the one that the HTTP gateway's Jetty needs.
_UNWANTED_JARS = "servlet-api-2.*.jar"


@dataclass(frozen=True)
class JarSet:
    name: str
    artifacts: tuple[str, ...]

    def folder(self) -> Path:
        """The folder of jars, fetched on first use."""
        entry = f"{self.name}-{digest(self._pom())}"
        return fill_once(cache_root() / "jars" / entry, self._fetch)

    def classpath(self) -> list[Path]:
        # A wildcard's order depends on the file system, and some classes occur twice.
        return sorted(self.folder().glob("*.jar"))

    def _pom(self) -> str:
        dependencies = "".join(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId>"
            "<version>{}</version></dependency>".format(*artifact.split(":"))
            for artifact in self.artifacts
        )
        return (
            "<project><modelVersion>4.0.0</modelVersion><groupId>local</groupId>"
            "<artifactId>jars</artifactId><version>1</version>"
            f"<dependencies>{dependencies}</dependencies></project>"
        )

    def _fetch(self, folder: Path) -> None:
        print(f"local-hbase: fetching {self.name} (once)", file=sys.stderr)
        (folder / "pom.xml").write_text(self._pom())
        options = ["--batch-mode", "--quiet", "-DincludeScope=runtime", "-DoutputDirectory=."]
        # Concurrent Maven runs can corrupt the local repository that they share.
        with locked(cache_root() / "jars" / ".maven.lock"):
            run_tool(
                ["mvn", *options, _COPY_DEPENDENCIES],
                cwd=folder,
                env={"JAVA_HOME": str(java_home()), "MAVEN_OPTS": _maven_jvm_flags()},
                timeout=1800,
            )
        for jar in folder.glob(_UNWANTED_JARS):
            jar.unlink()


def _maven_jvm_flags() -> str:
    # The user's flags may name a proxy or a trust store.
    return os.environ.get("MAVEN_OPTS") or " ".join(QUICK_START_FLAGS)


def hbase_jars(version: str = HBASE_VERSION) -> JarSet:
    """The master, region server, ZooKeeper, Java client and both gateways."""
    return JarSet(f"hbase-{version}", (f"org.apache.hbase:hbase-thrift:{version}",))


SHELL_JARS = JarSet(
    f"shell-{SHELL_VERSION}",
    (
        f"org.apache.hbase:hbase-shell:{SHELL_VERSION}",
        f"org.apache.hbase:hbase-thrift:{SHELL_VERSION}",
    ),
)
OPENTSDB_JARS = JarSet(
    f"opentsdb-{OPENTSDB_VERSION}",
    # `uid fsck` uses JAXB, which left the JDK with Java 11.
    (f"net.opentsdb:opentsdb:{OPENTSDB_VERSION}", "javax.xml.bind:jaxb-api:2.3.1"),
)
