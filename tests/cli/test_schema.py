"""Settings as people write them, and HBase's own rules, applied before anything is sent."""

import pytest

from support.planner import one_table, split_by

POLICIES = "org.apache.hadoop.hbase.regionserver."


def test_every_family_setting(plan):
    family = """
        versions = 5; min_versions = 2; ttl = "90d"; compression = "gzip"; bloom = "rowcol";
        encoding = "fast_diff"; block_size = "128K"; block_cache = no; in_memory = on;
        keep_deleted_cells = "ttl"; replication_scope = 1; dfs_replication = 2;
        cache_blooms_on_write = true; cache_data_on_write = yes; cache_index_on_write = 1;
        compress_tags = off; evict_blocks_on_close = TRUE;
        attributes = ["IS_MOB=true"]; configuration = ["hbase.hstore.compaction.max = 7"];
    """
    assert plan(one_table(family=family)).table["families"][0] == {
        "name": "f",
        "settings": {
            "VERSIONS": "5",
            "MIN_VERSIONS": "2",
            "TTL": "7776000",
            "COMPRESSION": "GZ",
            "BLOOMFILTER": "ROWCOL",
            "DATA_BLOCK_ENCODING": "FAST_DIFF",
            "BLOCKSIZE": "131072",
            "BLOCKCACHE": "false",
            "IN_MEMORY": "true",
            "KEEP_DELETED_CELLS": "TTL",
            "REPLICATION_SCOPE": "1",
            "DFS_REPLICATION": "2",
            "CACHE_BLOOMS_ON_WRITE": "true",
            "CACHE_DATA_ON_WRITE": "true",
            "CACHE_INDEX_ON_WRITE": "true",
            "COMPRESS_TAGS": "false",
            "EVICT_BLOCKS_ON_CLOSE": "true",
            "IS_MOB": "true",
        },
        "configuration": {"hbase.hstore.compaction.max": "7"},
    }


def test_every_table_setting(plan):
    body = """
        settings = {
          max_filesize = "10G"; memstore_flush_size = "1.5 GiB"; memstore_block_multiplier = 8;
          major_compaction = "1w"; compaction_min_files = 5; split_policy = "constant_size";
          normalizer = false; merge_enabled = false; split_enabled = true; region_replication = 2;
          durability = "async_wal";
        };
        attributes = ["hbase.hstore.blockingStoreFiles=50", "OWNER=a=b"];
    """
    assert plan(one_table(body)).settings == {
        "MAX_FILESIZE": "10737418240",
        "MEMSTORE_FLUSHSIZE": "1610612736",
        "hbase.hregion.memstore.block.multiplier": "8",
        "hbase.hregion.majorcompaction": "604800000",
        "hbase.hstore.compaction.min": "5",
        "SPLIT_POLICY": POLICIES + "ConstantSizeRegionSplitPolicy",
        "NORMALIZATION_ENABLED": "false",
        "MERGE_ENABLED": "false",
        "SPLIT_ENABLED": "true",
        "REGION_REPLICATION": "2",
        "DURABILITY": "ASYNC_WAL",
        "hbase.hstore.blockingStoreFiles": "50",
        "OWNER": "a=b",
    }


def test_only_declared_settings_are_planned(plan):
    result = plan('tables = { name = "app:t"; families = ["a", "b"]; };')
    assert (result.table["name"], result.settings, result.splits) == ("app:t", {}, [])
    assert [(each["name"], each["settings"]) for each in result.table["families"]] == [
        ("a", {}),
        ("b", {}),
    ]


@pytest.mark.parametrize("ttl", ['"forever"', "FOREVER", "2147483647"])
def test_forever_is_sent_as_a_number(plan, ttl):
    assert plan(one_table(family=f"ttl = {ttl};")).family == {"TTL": "2147483647"}


def test_major_compaction_off(plan):
    spec = one_table('settings = { major_compaction = "off"; };')
    assert plan(spec).settings == {"hbase.hregion.majorcompaction": "0"}


def test_a_known_attribute_gets_its_unit(plan):
    spec = one_table('attributes = ["MAX_FILESIZE=1G"];')
    assert plan(spec).settings == {"MAX_FILESIZE": "1073741824"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "empty"),
        ("a b", "only letters, digits"),
        ("a:b:c", "only letters, digits"),
        (".a", "may not start"),
        ("-a", "may not start"),
        ("zookeeper", "reserves"),
        ("my-app:t", 'namespace "my-app"'),
        (":t", "namespace is empty"),
        ("hbase:t", "HBase's own tables"),
        pytest.param("x" * 256, "255 bytes", id="long"),
    ],
)
def test_table_names(plan, name, cause):
    plan.refuses(one_table(name=name), "spec.cfg:1:", cause)


@pytest.mark.parametrize(
    ("families", "cause"),
    [
        ("()", "needs a column family"),
        ('["a", "a"]', "listed twice"),
        ('""', "empty"),
        ('".a"', "may not start"),
        ('"a:b"', "colon"),
        ('"a/b"', "slash"),
        (r'"a\\b"', "backslash"),
        (r'"a\tb"', "control character"),
        ('"recovered.edits"', "reserves"),
        ("{ versions = 1; }", "no `name`"),
        pytest.param("x" * 128, "127 bytes", id="long"),
    ],
)
def test_family_names(plan, families, cause):
    plan.refuses(f'tables = {{ name = "t"; families = {families}; }};', "spec.cfg:1:", cause)


@pytest.mark.parametrize(
    ("family", "cause"),
    [
        ("versions = 0", "at least 1"),
        ("versions = 2; min_versions = 3", "more than versions"),
        ("ttl = 0", "at least 1s"),
        ("ttl = 2147483648", "2147483647 s"),
        ('ttl = "6M"', "minutes or months"),
        ('ttl = "3 months"', "not a duration"),
        ("block_size = 1023", "at least 1K"),
        ('block_size = "17M"', "at most 16M"),
        ("in_memory = maybe", "neither true nor false"),
        ('bloom = "ROWPREFIX_FIXED_LENGTH"', "prefix_length"),
        ('ttl = 5; attributes = ["TTL=6"]', "set twice"),
    ],
)
def test_family_values(plan, family, cause):
    plan.refuses(one_table(family=family), "spec.cfg:1:", cause)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('settings = { max_filesize = "1M" }', "at least 2M"),
        ('settings = { max_filesize = "1,5G" }', "not a size"),
        ("settings = { memstore_flush_size = 128 }", "at least 1M"),
        ("settings = { memstore_block_multiplier = 0 }", "at least 1"),
        ("settings = { major_compaction = 7 }", "at least 1m"),
        ("settings = { compaction_min_files = 1 }", "at least 2"),
        ("settings = { region_replication = 0 }", "at least 1"),
        ('settings = { split_policy = "steping" }', '"stepping"'),
        ('attributes = ["hbase.hregion.max.filesize=10G"]', "write 10737418240"),
        ('attributes = ["OWNER"]', "KEY=VALUE"),
        ('attributes = "A=1" "B=2"', "brackets and commas"),
    ],
)
def test_table_values(plan, body, cause):
    plan.refuses(one_table(body), "spec.cfg:1:", cause)


@pytest.mark.parametrize(
    ("keys", "cause"), [('"", "a"', "empty"), (r'"a", "\x61"', 'duplicate key "a"')]
)
def test_split_keys(plan, keys, cause):
    plan.refuses(split_by("keys", f"keys = [{keys}];"), "spec.cfg:1:", cause)


def test_the_default_namespace_is_no_other_table(plan):
    spec = 'tables = ({ name = "t"; families = "f"; },\n{ name = "default:t"; families = "f"; });'
    plan.refuses(spec, "spec.cfg:2:", "listed twice, first at spec.cfg:1")
