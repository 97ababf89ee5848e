"""The specs in conf/, and the stand-in for create_table.sh."""

import pytest

from support import ROOT
from support.outcomes import JSON, assert_failed
from support.specs import splits_of, states_of

EXAMPLES = sorted((ROOT / "conf").glob("*.cfg"))
ROLES = {"TSDB_TABLE": "data", "UID_TABLE": "uid", "TREE_TABLE": "tree", "META_TABLE": "meta"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
@pytest.mark.long_on("thrift")
def test_example(online, oracle, example):
    """They use their own table names, so the cluster must not have those."""
    dry = online("create", example, "--dry-run", "--strict")
    assert set(states_of(dry)) == {"missing"}, dry
    names = [each["name"] for each in dry.json["tables"]]
    try:
        assert online("create", example).status == 0
        assert online("verify", example, "--strict").status == 0
        for index, name in enumerate(names):
            assert oracle.splits(name) == splits_of(dry, index)
    finally:
        for name in filter(oracle.exists, names):
            oracle.drop(name)
        for namespace in dry.json["namespaces"]:
            oracle.drop_namespace(namespace["name"])


@pytest.fixture
def names(table_name):
    return {variable: table_name(role) for variable, role in ROLES.items()}


@pytest.fixture
def create_table_sh(presplit, server, names):
    def run(*arguments, **variables):
        environment = {"HBASE_PRESPLIT_SERVER": server, **names, **variables}
        script = ROOT / "scripts" / "create_table.sh"
        return presplit(*arguments, *JSON, program=script, env=environment)

    return run


def settings(oracle, name, *keys):
    families = oracle.describe(name).families
    return {family: [live.values[key] for key in keys] for family, live in families.items()}


def test_create_table_sh_honours_its_variables(create_table_sh, oracle, names):
    variables = {"COMPRESSION": "gzip", "BLOOMFILTER": "ROWCOL", "DATA_BLOCK_ENCODING": "prefix"}

    result = create_table_sh("--uid-range", 840, "--regions=2", TSDB_TTL=3600, **variables)

    assert result.status == 0, result
    brief, lasting = (["GZ", "ROWCOL", "PREFIX", ttl] for ttl in ("3600", "2147483647"))
    assert [settings(oracle, name, *variables, "TTL") for name in names.values()] == [
        {"t": brief},
        {"id": lasting, "name": lasting},
        {"t": lasting},
        {"name": lasting},
    ]
    assert oracle.splits(names["TSDB_TABLE"]) == [b"\x00\x01\xa5"]


def test_create_table_sh_by_default(create_table_sh, oracle, names):
    assert create_table_sh().status == 0

    keys = ("COMPRESSION", "BLOOMFILTER", "DATA_BLOCK_ENCODING", "VERSIONS")
    assert settings(oracle, names["TSDB_TABLE"], *keys) == {"t": ["NONE", "ROW", "DIFF", "1"]}
    assert [oracle.splits(name) for name in names.values()] == [[]] * 4
    assert create_table_sh().json["changed"] is False


def test_create_table_sh_fails_when_a_table_fails(create_table_sh, oracle, names):
    assert_failed(create_table_sh(COMPRESSION="LZO"), 1, "refused", "choose another compression")
    assert_failed(create_table_sh(META_TABLE='x"; regions = "2'), 2, "input", "meta_table")
    assert not any(map(oracle.exists, names.values()))
