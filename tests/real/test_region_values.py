"""Our list of the values that a region parses, held against HBase's own region."""

import pytest

from support.oracle_process import OracleError
from support.planner import Planner, one_table

STOCK = "org.apache.hadoop.hbase.regionserver."
DATE_TIERED = {"hbase.hstore.engine.class": STOCK + "DateTieredStoreEngine"}
KINDS_OF_REGION = [
    ({}, {}),
    (DATE_TIERED, {}),
    ({"hbase.hstore.engine.class": STOCK + "StripeStoreEngine"}, {}),
    ({"SPLIT_POLICY": STOCK + "BusyRegionSplitPolicy"}, {"IN_MEMORY_COMPACTION": "ADAPTIVE"}),
    ({}, {"IS_MOB": "true", "COMPRESSION": "GZ", "DATA_BLOCK_ENCODING": "DIFF"}),
]


@pytest.fixture
def serve(oracle, tmp_path):
    return lambda table, family: oracle.call(
        "LoneRegion.serve", folder=str(tmp_path), table=table, family=family
    )


@pytest.fixture
def is_refused(presplit, tmp_path):
    def attributes(values):
        return f"attributes = {[f'{key}={value}' for key, value in values.items()]};"

    plan = Planner(presplit, tmp_path)
    return (
        lambda table, family: plan.run(one_table(attributes(table), attributes(family))).status == 2
    )


@pytest.mark.long
def test_every_key_that_a_region_parses_is_checked(serve, is_refused):
    parsed = {key for table, family in KINDS_OF_REGION for key in serve(table, family)}

    assert len(parsed) > 60
    assert [key for key in sorted(parsed) if not is_refused({key: "1x"}, {})] == []


@pytest.mark.parametrize(
    ("table", "family", "breaks"),
    [
        ({}, {"IS_MOB": "true", "MOB_THRESHOLD": "100K"}, True),
        ({}, {"IS_MOB": "true", "MOB_THRESHOLD": "0x10000"}, True),
        ({}, {"IS_MOB": "true", "MOB_THRESHOLD": "+102400"}, False),
        ({"MOB_THRESHOLD": "100K"}, {"IS_MOB": "true"}, False),
        (DATE_TIERED | {"hbase.hstore.compaction.date.tiered.base.window.millis": "6h"}, {}, True),
        ({"hbase.hstore.blockingStoreFiles": "0x20"}, {}, False),
        ({"hbase.hstore.blockingStoreFiles": "2147483648"}, {}, True),
        ({}, {"hbase.hstore.compaction.ratio": "1.2F"}, False),
        ({}, {"hbase.hstore.compaction.ratio": "1,2"}, True),
        ({}, {"hbase.hstore.checksum.algorithm": "crc32"}, True),
        ({}, {"hbase.hstore.bytes.per.checksum": "0"}, True),
        ({}, {"io.storefile.bloom.error.rate": "0"}, True),
        ({}, {"IN_MEMORY_COMPACTION": "eager"}, False),
        ({}, {"IN_MEMORY_COMPACTION": "true"}, True),
        ({}, {"hbase.hregion.memstore.flush.size": "1x"}, False),
        ({"hbase.myapp.size": "10G"}, {}, False),
    ],
)
def test_a_value_is_refused_if_it_breaks_a_region(serve, is_refused, table, family, breaks):
    if breaks:
        with pytest.raises(OracleError):
            serve(table, family)
    else:
        serve(table, family)
    assert is_refused(table, family) == breaks
