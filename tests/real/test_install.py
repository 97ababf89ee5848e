"""Each way to install gives a product that works away from the source tree.

The archive and the clone hold only what is committed.
"""

import json
import os
import tarfile
from contextlib import closing
from pathlib import Path

from localhbase.tools import run_tool
from support import ROOT
from support.jobs import TableJob
from support.presplit import Presplit

# These are made to fail, since building must not need them.
JAVA_PROGRAMS = ("java", "javac", "mvn")


def build_and_install(source: Path, prefix: Path, *options: str) -> None:
    no_java = source.parent / "no-java"
    no_java.mkdir()
    for name in JAVA_PROGRAMS:
        (no_java / name).symlink_to("/bin/false")
    env = {"PATH": f"{no_java}{os.pathsep}{os.environ['PATH']}"}
    run_tool(["meson", "setup", "build", f"--prefix={prefix}", *options], cwd=source, env=env)
    run_tool(["meson", "compile", "-C", "build"], cwd=source, env=env)
    run_tool(["meson", "install", "-C", "build"], cwd=source, env=env)
    # Nothing that is installed may lean on the source or the build.
    run_tool(["rm", "-r", "--force", source])


def check_files(prefix: Path, product: Presplit) -> None:
    share = prefix / "share"
    for section, heading in ((1, "SYNOPSIS"), (5, "SPLIT RULES")):
        assert heading in run_tool(["man", "-M", share / "man", str(section), "hbase-presplit"])
    assert (share / "bash-completion" / "completions" / "hbase-presplit").is_file()
    assert len(list(share.glob("zsh/*/_hbase-presplit"))) == 1
    assert json.loads((share / "hbase-presplit" / "output.schema.json").read_text())["properties"]
    assert os.access(share / "hbase-presplit" / "create_table.sh", os.X_OK)

    examples = sorted(share.glob("doc/hbase-presplit/examples/*.cfg"))
    assert "opentsdb.cfg" in [example.name for example in examples]
    for example in examples:
        assert product("plan", example, cwd=prefix).status == 0


def check_installation(prefix: Path, job: TableJob, cluster, oracle) -> None:
    with closing(Presplit(prefix / "bin" / "hbase-presplit")) as product:
        check_files(prefix, product)
        for verb, status in (("verify", 3), ("create", 0), ("verify", 0)):
            assert product(verb, job.spec, "--server", cluster.server, cwd=prefix).status == status
    job.check(oracle)


def test_debian_package(tmp_path, cluster, oracle, table_name):
    # The script fails on any error or warning of lintian's. scripts/test runs the unit tests.
    run_tool([ROOT / "scripts" / "package", tmp_path], env={"DEB_BUILD_OPTIONS": "nocheck"})
    (package,) = tmp_path.glob("hbase-presplit_*.deb")
    depends = run_tool(["dpkg-deb", "--field", package, "Depends"])
    assert all(library in depends for library in ("libthrift-c-glib", "libcurl", "libgssapi"))
    assert "Inst hbase-presplit" in run_tool(["apt-get", "--simulate", "install", package])

    # A root of its own needs no privileges and leaves this machine as it was.
    root = tmp_path / "root"
    (root / "var" / "lib" / "dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root,bad-path,depends"]
    run_tool([*dpkg, "--path-include=*", "--install", package])

    check_installation(root / "usr", TableJob(tmp_path, table_name()), cluster, oracle)
    assert (root / "usr" / "share" / "zsh" / "vendor-completions").is_dir()


def clone(folder: Path) -> Path:
    run_tool(["git", "clone", "--quiet", ROOT.as_uri(), folder])
    return folder


def test_clone(tmp_path, cluster, oracle, table_name):
    build_and_install(clone(tmp_path / "source"), tmp_path / "prefix")

    check_installation(tmp_path / "prefix", TableJob(tmp_path, table_name()), cluster, oracle)


def test_archive_without_http_and_kerberos(tmp_path, cluster, oracle, table_name):
    release = clone(tmp_path / "release")
    run_tool(["meson", "setup", "build"], cwd=release)
    run_tool(["meson", "dist", "-C", "build", "--no-tests"], cwd=release)
    (archive,) = release.glob("build/meson-dist/*.tar.xz")
    with tarfile.open(archive) as contents:
        contents.extractall(tmp_path)
    source = tmp_path / archive.name.removesuffix(".tar.xz")
    prefix = tmp_path / "prefix"
    least = ["-Dhttp=disabled", "-Dkerberos=disabled", "-Dtests=false", "--buildtype=plain"]
    build_and_install(source, prefix, "--werror", *least)

    job = TableJob(tmp_path, table_name())
    check_installation(prefix, job, cluster, oracle)
    with closing(Presplit(prefix / "bin" / "hbase-presplit")) as product:
        over_http = cluster.server.replace("thrift://", "http://")
        for flags, library in (([over_http], "libcurl"), ([cluster.server, "--kerberos"], "krb5")):
            refused = product("verify", job.spec, "--server", *flags)
            assert refused.status == 2
            assert library in refused.stderr
