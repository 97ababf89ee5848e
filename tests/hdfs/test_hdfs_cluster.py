"""The cluster on HDFS shows what the local disk cannot: locality, and the death of a server."""

from support.listeners import assert_loopback_only


def test_a_move_costs_locality_and_a_compaction_brings_it_back(hdfs, table_name):
    oracle, table = hdfs.oracle, table_name()
    oracle.create_table(table)
    oracle.put_rows(table, (b"%d" % number for number in range(1000)))
    oracle.flush(table)
    elsewhere = next(each for each in oracle.servers() if each != oracle.regions(table)[0].server)

    assert oracle.region_loads(table)[0].locality == 1
    oracle.move(table, b"", elsewhere)
    assert oracle.region_loads(table)[0].locality == 0
    oracle.major_compact(table)
    assert oracle.region_loads(table)[0].locality == 1

    oracle.drop(table)
    assert_loopback_only(hdfs.cluster.workspace)


def test_rows_that_were_never_flushed_outlive_their_server(hdfs, table_name):
    oracle, table = hdfs.oracle, table_name()
    oracle.create_table(table)
    doomed = oracle.regions(table)[0].server

    with oracle.writing(table) as writer:
        writer.wait_for(100)
        hdfs.cluster.kill_region_server(doomed)
        writer.wait_for(1000)

    assert doomed not in oracle.servers()
    assert writer.lost() == []
    oracle.drop(table)
