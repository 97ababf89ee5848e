"""The newest gateway in front of each version's cluster."""

from localhbase import Gateway
from support.outcomes import JSON, assert_failed
from support.specs import keys_split, table, tables

KEYS = [b"\0", b"\x80"]


def test_it_works_or_names_the_cause(presplit, stand, spec, table_name):
    space = table_name()
    names = [f"{space}:a", f"{space}:b"]
    gateway = Gateway(stand.cluster, workspace=stand.workspace).start()
    try:
        one, both = (
            presplit("create", path, "--server", gateway.url, *JSON)
            for count in (1, 2)
            for path in [spec(tables(*(table(each, keys_split(KEYS)) for each in names[:count])))]
        )
    finally:
        gateway.stop()

    for result in (one, both):
        if stand.cluster.profile.version.startswith("1."):
            assert_failed(result, 1, "wrong-gateway", "runs HBase 1", "hbase+zk://")
        else:
            assert result.status == 0, result
    if both.status == 0:
        assert [stand.oracle.splits(each) for each in names] == [KEYS, KEYS]
