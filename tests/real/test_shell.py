"""What we print for the HBase shell, fed to the real one."""

from support.specs import keys_split, table, tables

EVERY_BYTE = sorted([bytes(range(256)), *(bytes(range(n, n + 32)) for n in range(32, 256, 32))])
RUBY_TRAPS = sorted([b"it's", b'"#{1+1}"', b"back\\slash", b"end\\", b"\\x41", b" padded ", b"#"])
FAMILY = r"""it's \"#{1+1}\" é"""
ATTRIBUTE = r"""a'b\\c\"#{1+1}\" é""", """a'b\\c"#{1+1}" é"""


def test_statements_and_key_files(
    presplit_once, online_once, hbase_shell, oracle, spec, table_name
):
    space = table_name()
    keys = {"binary": EVERY_BYTE, "text": RUBY_TRAPS}
    tuned = f"""{{ name = "{space}:tuned";
        families = ({{ name = "{FAMILY}"; versions = 3; min_versions = 1; ttl = "forever";
          compression = "GZ"; bloom = "ROWCOL"; encoding = "DIFF"; block_size = "8K";
          block_cache = false; in_memory = true; keep_deleted_cells = "TTL"; replication_scope = 1;
          compress_tags = false; attributes = ["note={ATTRIBUTE[0]}"];
          configuration = ["hbase.hstore.compaction.max=7"]; }});
        settings = {{ max_filesize = "20G"; major_compaction = "off"; durability = "SYNC_WAL";
          split_policy = "disabled"; normalizer = false; }};
        attributes = ["note={ATTRIBUTE[0]}"];
        split = {{ by = "uid"; range = [1, 500]; regions = 3; }}; }}"""

    def spec_of(prefix, *others):
        entries = (table(f"{space}:{prefix}_{kind}", keys_split(keys[kind])) for kind in keys)
        return spec(tables(*entries, *others), f"{prefix}.cfg")

    by_statements, by_files = spec_of("statement", tuned), spec_of("file")
    script = presplit_once("plan", by_statements, "--format", "shell").stdout
    # The namespace exists by now, which must be no error.
    again = spec(tables(table(f"{space}:again")), "again.cfg")
    script += presplit_once("plan", again, "--format", "shell").stdout
    for kind in keys:
        name = f"{space}:file_{kind}"
        lines = presplit_once("plan", by_files, "--table", name, "--format", "keys").stdout_bytes
        script += f"create '{name}', 't', SPLITS_FILE => '{spec(lines, kind)}'\n"

    hbase_shell(script)

    for path in (by_statements, by_files, again):
        result = online_once("verify", path, "--strict")
        assert result.status == 0, result
    for kind, expected in keys.items():
        assert oracle.splits(f"{space}:statement_{kind}") == expected
        assert oracle.splits(f"{space}:file_{kind}") == expected
    live = oracle.describe(f"{space}:tuned")
    assert list(live.families) == ['it\'s "#{1+1}" é']
    assert live.values["note"] == ATTRIBUTE[1]
