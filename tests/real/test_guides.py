"""Every command of every guide, in order, with what the guide says that it prints.

PRESPLIT_SHOW_GUIDES=1 with -s shows all that they print.
"""

import random
import re
import shlex

import pytest

from localhbase import HBaseShell, OpenTsdb
from support import ROOT
from support.guides import GUIDES, follow

ZOOKEEPER = "zk1.example.com:2181"
OPENTSDB_TABLES = ["tsdb", "tsdb-uid", "tsdb-tree", "tsdb-meta"]


@pytest.fixture
def reader(presplit, tmp_path):
    """reader(guide, stand, tables, ...) follows a guide, and drops the tables that it is about."""
    made = []

    def run(guide, stand, tables=(), *, programs=None, places=None, env=None):
        made.extend((stand.oracle, table) for table in tables)
        folder = tmp_path / "bin"
        folder.mkdir()
        for name, script in (programs or {}).items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
        variables = presplit.environment({"LC_ALL": "C.UTF-8", **(env or {})})
        variables["PATH"] = f"{folder}:{variables['PATH']}"
        follow(guide, tmp_path, variables, {ZOOKEEPER: stand.cluster.zookeeper, **(places or {})})

    yield run
    for oracle, table in made:
        if oracle.exists(table):
            oracle.drop(table)
    for oracle, namespace in {(oracle, name.split(":")[0]) for oracle, name in made}:
        if namespace in oracle.namespaces():
            oracle.drop_namespace(namespace)


def test_each_guide_has_a_test():
    for guide in GUIDES.iterdir():
        assert f"test_{guide.stem.replace('-', '_')}" in globals()


def test_first_table(reader, plain):
    reader("first-table.md", plain, ["shop:orders"])


def test_new_opentsdb(reader, plain, table_name):
    tools = OpenTsdb(plain.cluster, workspace=plain.workspace, name=table_name())
    # OpenTSDB's own launcher does no more than choose the class.
    tsdb = "verb=$1; shift; case $verb in\n"
    for verb, tool in {"import": "TextImporter", "query": "CliQuery"}.items():
        tsdb += f'{verb}) exec {shlex.join(tools.command(tool)[:-1])} "$@";;\n'

    reader("new-opentsdb.md", plain, OPENTSDB_TABLES, programs={"tsdb": tsdb + "esac"})


@pytest.mark.long
def test_adopting(reader, plain, spec, presplit):
    plain.oracle.create_namespace("crm")
    plain.oracle.create_table("crm:contacts", {"d": {"VERSIONS": 3}}, [b"h", b"p"])
    plain.oracle.create_table("crm:notes", ["d"])
    script = ROOT / "scripts" / "create_table.sh"
    assert presplit("--server", plain.server(), program=script).status == 0
    with plain.opentsdb(
        {
            f"tsd.storage.hbase.{role}_table": name
            for role, name in zip(["data", "uid", "tree", "meta"], OPENTSDB_TABLES, strict=True)
        }
    ) as tsdb:
        tsdb.uid("assign", "metrics", "sys.cpu", "sys.memory")
    spec(tsdb.config.read_bytes(), "opentsdb.conf")
    shell = "exec " + shlex.join(HBaseShell(plain.cluster, plain.workspace).command())

    tables = ["crm:contacts", "crm:notes", *OPENTSDB_TABLES]
    reader("adopting.md", plain, tables, programs={"hbase": shell})


def test_changing(reader, plain):
    reader("changing.md", plain, ["sessions"])


def test_hot_table(reader, default_timers):
    draw = random.Random(1)
    keys = {
        b"page%04d-%06d" % (draw.paretovariate(0.5) % 9999, draw.randrange(10**6))
        for _ in range(20000)
    }
    default_timers.oracle.create_table("clicks")
    default_timers.oracle.put_rows("clicks", sorted(keys))
    default_timers.oracle.flush("clicks")

    reader("hot-table.md", default_timers, ["clicks"])

    assert sum(default_timers.oracle.rows_per_region("clicks")) == len(keys)


def test_secured(reader, secured, tmp_path):
    secured.oracle.create_namespace("billing")
    user = secured.user("C", namespace="billing")
    files = secured.cluster.certificates
    places = {
        "/etc/security/deploy.keytab": user.keytab,
        "deploy@EXAMPLE.COM": user.principal,
        "/etc/hbase/conf": secured.cluster.conf_dir,
        "/etc/pki/ca.pem": files.ca,
        "/etc/pki/client.pem": files.host_certificate,
        "/etc/pki/client.key": files.host_key,
    }
    env = {**user.environment, "KRB5CCNAME": f"FILE:{tmp_path}/tickets"}

    real = {made_up: str(place) for made_up, place in places.items()}
    reader("secured.md", secured, ["billing:invoices"], places=real, env=env)


def test_errors(reader, plain):
    reader("errors.md", plain)

    codes = re.findall(r'\{"([a-z-]+)", PS_EXIT_(\w+)\}', (ROOT / "src/base/error.c").read_text())
    _, *sections = (GUIDES / "errors.md").read_text().split("## Exit status ")
    listed = {section[0]: section for section in sections}
    statuses = {"FAILED": "1", "INPUT": "2", "UNREACHABLE": "4"}
    assert codes
    assert [code for code, kind in codes if f"| `{code}` |" not in listed[statuses[kind]]] == []
