"""Command lines and configuration folders for Java programs."""

import os
import shutil
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from .cache import cache_root, locked
from .errors import LocalHBaseError
from .ports import LOOPBACK
from .tools import find_program, run_tool

Settings = Mapping[str, str | int | bool | Path]

# The host names of the region servers on HDFS, which tells locality by name.
NODE_NAMES = ("node1.localhost", "node2.localhost", "node3.localhost")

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
# Checking the bytecode and faulting the heap in by small pages take a fifth of each start.
QUICK_START_FLAGS = (
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:+UseTransparentHugePages",
)
_FLAGS = (*QUICK_START_FLAGS, "-Djava.net.preferIPv4Stack=true")
_MODULE_FLAGS = (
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


def java8_home() -> Path:
    """A JDK for HBase before 2.2: the one in JAVA8_HOME, or else conda-forge's."""
    if chosen := os.environ.get("JAVA8_HOME"):
        return Path(chosen)
    home = cache_root() / "jdk8"
    # It names its own folder, so it cannot be filled elsewhere and renamed.
    complete = home / ".complete"
    with locked(cache_root() / ".jdk8.lock"):
        if not complete.exists():
            if not shutil.which("micromamba"):
                raise LocalHBaseError("this version needs a JDK 8; set JAVA8_HOME to its folder")
            shutil.rmtree(home, ignore_errors=True)
            run_tool(["micromamba", "create", "-y", "-p", home, "-c", "conda-forge", "openjdk=8"])
            complete.touch()
    return home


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
    # Hadoop's security classes read only core-site.xml, and HDFS's defaults override that file.
    for name in ("hbase-site.xml", "core-site.xml", "hdfs-site.xml"):
        (folder / name).write_text(f"<configuration>\n{properties}</configuration>\n")
    (folder / "log4j.properties").write_text(_LOG4J.format(level=log_level))


def java_command(
    folder: Path,
    classpath: Sequence[Path],
    main_class: str,
    flags: Sequence[str] = (),
    *,
    java8: bool = False,
) -> list[str]:
    """A JVM that takes its configuration from `folder` and keeps its scratch files there."""
    scratch = folder / "tmp"
    scratch.mkdir(parents=True, exist_ok=True)
    # HBase names itself, also to Kerberos, after this machine. Make that name mean localhost.
    hosts = folder / "hosts"
    hosts.write_text(f"{LOOPBACK} localhost {socket.gethostname()} {' '.join(NODE_NAMES)}\n")
    return [
        str((java8_home() if java8 else java_home()) / "bin" / "java"),
        *_FLAGS,
        *(() if java8 else _MODULE_FLAGS),
        f"-Djava.io.tmpdir={scratch}",
        f"-Djdk.net.hosts.file={hosts}",
        *flags,
        "-classpath",
        join_classpath([folder, *classpath]),
        main_class,
    ]
