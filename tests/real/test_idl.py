"""thrift/gateway.thrift says what HBase's own IDL says, and has no call that destroys."""

import json
import subprocess
import zipfile

import pytest

from localhbase.jars import hbase_jars
from support import ROOT

WRITES = {
    *("createNamespace", "createTable", "increment", "checkAndPut"),
    *("addColumnFamily", "modifyNamespace", "modifyColumnFamily", "modifyTable"),
}
READ_PREFIXES = ("get", "is", "list", "tableExists")


def compile_idl(source, folder):
    subprocess.run(["thrift", "--gen", "json", "-out", folder, source], check=True)
    return json.loads((folder / f"{source.stem}.json").read_text())


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return compile_idl(ROOT / "thrift" / "gateway.thrift", tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    (jar,) = hbase_jars().folder().glob("hbase-thrift-*.jar")
    folder = tmp_path_factory.mktemp("theirs")
    with zipfile.ZipFile(jar) as archive:
        (member,) = (name for name in archive.namelist() if name.endswith("thrift2/hbase.thrift"))
        source = folder / "hbase.thrift"
        source.write_bytes(archive.read(member))
    return compile_idl(source, folder)


def by_name(items):
    return {item["name"]: item for item in items}


def calls(idl):
    return by_name(by_name(idl["services"])["THBaseService"]["functions"])


def on_the_wire(item):
    """Without comments and defaults, and with strings as the binaries that they are sent as."""
    if isinstance(item, dict):
        return {key: on_the_wire(item[key]) for key in item.keys() - {"doc", "default"}}
    if isinstance(item, list):
        return [on_the_wire(each) for each in item]
    return "binary" if item == "string" else item


def test_enums_are_the_same(ours, theirs):
    assert ours["enums"]
    for enum in ours["enums"]:
        assert on_the_wire(enum) == on_the_wire(by_name(theirs["enums"])[enum["name"]])


def test_structs_have_their_fields_and_all_that_are_required(ours, theirs):
    assert ours["structs"]
    for struct in ours["structs"]:
        original = by_name(theirs["structs"])[struct["name"]]
        expected = [
            field
            for field in original["fields"]
            if field["name"] in by_name(struct["fields"]) or field["required"] == "required"
        ]
        assert on_the_wire(struct) == on_the_wire({**original, "fields": expected})


def test_calls_are_the_same(ours, theirs):
    assert calls(ours)
    for name, call in calls(ours).items():
        assert on_the_wire(call) == on_the_wire(calls(theirs)[name])


def test_no_call_drops_disables_truncates_or_deletes(ours):
    assert {name for name in calls(ours) if not name.startswith(READ_PREFIXES)} == WRITES


def test_every_family_setting_of_the_gateway_can_be_sent(ours, theirs):
    def fields(idl):
        return by_name(by_name(idl["structs"])["TColumnFamilyDescriptor"]["fields"]).keys()

    assert fields(ours) == fields(theirs)
