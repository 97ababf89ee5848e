"""The oracle's own instruments can tell right from wrong, so that tests may lean on them."""


def test_the_writer_finds_a_row_that_was_lost(oracle, table_name):
    table = table_name()
    oracle.create_table(table, splits=[b"b"])

    with oracle.writing(table, {b"a": 1, b"b": 4}) as writer, oracle.moving(table) as mover:
        mover.wait_for(1)
        writer.wait_for(200)

    rows = writer.rows()
    assert (writer.lost(), writer.failures, mover.failures) == ([], [], [])
    assert writer.longest_stall > 0
    light, heavy = oracle.rows_per_region(table)
    assert light + heavy == len(rows) == sum(oracle.rows_per_server(table).values())
    assert 2 * light < heavy
    oracle.delete(table, rows[0])
    assert writer.lost() == rows[:1]


def test_descriptors_keep_every_byte(oracle, table_name):
    table = table_name()
    oracle.create_table(table, settings={"gone": "soon"})

    oracle.alter_table(table, {b"\xff\0key": b"a\0\xfe", "gone": None})
    oracle.alter_family(table, "t", {"VERSIONS": 3, "note": b"\0"}, {"a.b": "c"})

    stored = oracle.describe(table)
    assert stored.raw[b"\xff\0key"] == b"a\0\xfe"
    assert b"gone" not in stored.raw
    assert stored.families["t"].raw.items() >= {b"VERSIONS": b"3", b"note": b"\0"}.items()
    assert stored.families["t"].configuration == {"a.b": "c"}
