"""`export` of tables that HBase's own client made."""

from support.outcomes import assert_failed

KEYS = sorted([bytes(range(256)), b'"quoted"', b"\\x41", b"#{1}", b"plain", "é".encode()])


def test_export_create_export(presplit, online, cluster, oracle, spec, table_name):
    original, copy = table_name(), table_name()
    families = {
        'a "b" #{c}': {"TTL": 90061, "VERSIONS": 4, "COMPRESSION": "GZ", "note": 'x="\\y" é'},
        "d": {"BLOCKSIZE": 12345, "IN_MEMORY": True, "KEEP_DELETED_CELLS": "TTL"},
    }
    settings = {"MAX_FILESIZE": (20 << 30) + 1, "hbase.hregion.majorcompaction": 0, "k=": "\\x41"}
    oracle.create_table(original, families, KEYS, settings)

    first = presplit("export", original, "--server", cluster.server)
    assert (first.status, first.stderr) == (0, "")
    assert online("verify", spec(first.stdout), "--strict").status == 0
    assert online("create", spec(first.stdout.replace(original, copy))).status == 0
    second = online("export", copy)

    assert second.json["spec"] == first.stdout.replace(original, copy)
    assert oracle.splits(copy) == KEYS
    assert oracle.describe(copy) == oracle.describe(original)


def test_without_a_name_it_takes_every_user_table(online_once, oracle, table_name):
    space, disabled = table_name(), table_name()
    oracle.create_namespace(space)
    oracle.create_table(f"{space}:t")
    oracle.create_table(disabled, splits=[b"m"])
    oracle.disable(disabled)

    result = online_once("export", "--timeout", "5s")

    assert result.status == 0, result
    splits = {each["name"]: each["splits"] for each in result.json["tables"]}
    assert (splits[f"{space}:t"], splits[disabled]) == ([], ["6D"])
    assert not [name for name in splits if name.startswith("hbase:")]


def test_a_missing_table(online, table_name):
    name = table_name()

    assert_failed(online("export", name), 1, "table-not-found", name)
