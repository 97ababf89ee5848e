"""Fetch Java programs, with everything that they need, through Maven."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import cache_root, digest, fill_once, locked
from .java import QUICK_START_FLAGS, java_home, join_classpath
from .tools import run_tool

HBASE_VERSION = "2.6.1"
_JAVA8_VERSIONS = ("1.1.13", "1.2.12", "1.4.14", "1.7.2", "2.0.6", "2.1.10")
CLUSTER_VERSIONS = (*_JAVA8_VERSIONS, "2.2.6", "2.3.3", "2.4.17", "2.5.8", HBASE_VERSION)
SHELL_VERSION = "2.4.17"
OPENTSDB_VERSION = "2.4.1"

_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
# Hadoop brings this old API, which hides the one that the HTTP gateway's Jetty needs.
_OLD_SERVLET_API = "servlet-api-2.*.jar"
_NEW_SERVLET_API = "javax.servlet-api-*.jar"
# Old versions of Hadoop ask for a jar of the JDK that Maven runs on, which JDK 17 lacks.
_WITHOUT_JDK_TOOLS = (
    "<exclusions><exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId>"
    "</exclusion></exclusions>"
)


@dataclass(frozen=True)
class JarSet:
    name: str
    artifacts: tuple[str, ...]
    java8: bool = False

    def folder(self) -> Path:
        """The folder of jars, fetched on first use."""
        entry = f"{self.name}-{digest(self._pom())}"
        return fill_once(cache_root() / "jars" / entry, self._fetch)

    def classpath(self) -> list[Path]:
        # A wildcard's order depends on the file system, and some classes occur twice.
        return sorted(self.folder().glob("*.jar"))

    def _pom(self) -> str:
        exclusions = _WITHOUT_JDK_TOOLS if self.java8 else ""
        dependencies = "".join(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId>"
            "<version>{}</version>{}</dependency>".format(*artifact.split(":"), exclusions)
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
        if any(folder.glob(_NEW_SERVLET_API)):
            for jar in folder.glob(_OLD_SERVLET_API):
                jar.unlink()


def _maven_jvm_flags() -> str:
    # The user's flags may name a proxy or a trust store.
    return os.environ.get("MAVEN_OPTS") or " ".join(QUICK_START_FLAGS)


def hbase_jars(version: str = HBASE_VERSION) -> JarSet:
    """The master, region server, ZooKeeper, Java client and both gateways."""
    modules = ("thrift", "rsgroup") if version == HBASE_VERSION else ("thrift",)
    return JarSet(
        f"hbase-{version}", tuple(f"org.apache.hbase:hbase-{name}:{version}" for name in modules)
    )


def server_jars(version: str) -> JarSet:
    """The master and the region server of any version."""
    if version == HBASE_VERSION:
        return hbase_jars()
    artifact = f"org.apache.hbase:hbase-server:{version}"
    return JarSet(f"server-{version}", (artifact,), java8=version in _JAVA8_VERSIONS)


def compiled_classes(
    name: str, sources: Sequence[Path], jars: Sequence[Path] = (), release: int = 17
) -> Path:
    """The folder of our own Java classes, compiled on first use; by default for HBASE_VERSION."""
    classpath = join_classpath(jars or hbase_jars().classpath())

    def compile_into(folder: Path) -> None:
        options = ["-proc:none", f"--release={release}", "-d", str(folder)]
        quick = [f"-J{flag}" for flag in QUICK_START_FLAGS]
        run_tool([java_home() / "bin" / "javac", *quick, *options, "-cp", classpath, *sources])

    version = digest(classpath + "".join(source.read_text() for source in sources))
    return fill_once(cache_root() / name / version, compile_into)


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
