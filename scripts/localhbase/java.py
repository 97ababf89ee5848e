"""Command lines and configuration folders for Java programs."""

import os
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from .ports import LOOPBACK
from .tools import find_program

Settings = Mapping[str, str | int | bool | Path]

_OPENED_PACKAGES = (
    "java.io",
    "java.lang",
    "java.lang.reflect",
    "java.nio",
    "java.util",
    "java.util.concurrent",
    "jdk.internal.ref",
    "sun.nio.ch",
)
_EXPORTED_PACKAGES = (
    "java.base/jdk.internal.misc",
    "java.base/sun.net.dns",
    "java.base/sun.net.util",
    "java.security.jgss/sun.security.krb5",
)
# On few cores the optimising compiler and a concurrent collector cost more than they gain.
QUICK_START_FLAGS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_FLAGS = (
    *QUICK_START_FLAGS,
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
    *(f"--add-exports={package}=ALL-UNNAMED" for package in _EXPORTED_PACKAGES),
)
_LOG4J = """\
log4j.rootLogger={level},console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{{ISO8601}} %-5p [%t] %c{{2}}: %m%n
log4j.logger.org.apache.zookeeper=ERROR
"""


def java_home() -> Path:
    """Debian's JDK 17 if it is installed, since Hadoop does not run on the newest JDKs."""
    for compiler in sorted(Path("/usr/lib/jvm").glob("java-17-openjdk-*/bin/javac")):
        return compiler.parents[1]
    return Path(os.environ.get("JAVA_HOME") or Path(find_program("java")).resolve().parents[1])


def setting_text(value: str | int | bool | Path) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def join_classpath(entries: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def write_hbase_configuration(folder: Path, settings: Settings, log_level: str = "INFO") -> None:
    properties = "".join(
        f"  <property><name>{escape(name)}</name>"
        f"<value>{escape(setting_text(value))}</value></property>\n"
        for name, value in settings.items()
    )
    folder.mkdir(parents=True, exist_ok=True)
    # Hadoop's security classes read only core-site.xml.
    for name in ("hbase-site.xml", "core-site.xml"):
        (folder / name).write_text(f"<configuration>\n{properties}</configuration>\n")
    (folder / "log4j.properties").write_text(_LOG4J.format(level=log_level))


def java_command(
    folder: Path, classpath: Sequence[Path], main_class: str, flags: Sequence[str] = ()
) -> list[str]:
    """A JVM that takes its configuration from `folder` and keeps its scratch files there."""
    scratch = folder / "tmp"
    scratch.mkdir(parents=True, exist_ok=True)
    # HBase names itself, also to Kerberos, after this machine. Make that name mean localhost.
    hosts = folder / "hosts"
    hosts.write_text(f"{LOOPBACK} localhost {socket.gethostname()}\n")
    return [
        str(java_home() / "bin" / "java"),
        *_FLAGS,
        f"-Djava.io.tmpdir={scratch}",
        f"-Djdk.net.hosts.file={hosts}",
        *flags,
        "-classpath",
        join_classpath([folder, *classpath]),
        main_class,
    ]
