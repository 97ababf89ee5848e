"""conf/estate.cfg: one spec of ten tables, for several environments."""

import pytest

from support import ROOT
from support.specs import splits_of, states_of

ESTATE = ROOT / "conf" / "estate.cfg"
ENDPOINT = "org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint"


@pytest.mark.long_on("thrift")
def test_two_environments_and_a_copy(online, oracle, spec, table_name):
    prefix = table_name()
    staging, live, copy = (f"{prefix}_{label}" for label in ("staging", "live", "copy"))
    flags = {
        staging: ("--set", f"ns={staging}", "--set", "regions=2"),
        live: ("--set", f"ns={live}", "--set", "retention=180d"),
    }
    try:
        for each in flags.values():
            applied = online("apply", ESTATE, "--strict", *each)
            assert (applied.status, states_of(applied)) == (0, ["created"] * 10), applied
            for index, table in enumerate(applied.json["tables"]):
                assert oracle.splits(table["name"]) == splits_of(applied, index)
        for each in flags.values():
            assert online("verify", ESTATE, "--strict", *each).status == 0
            assert online("apply", ESTATE, "--strict", *each).json["changed"] is False

        assert oracle.splits(f"{staging}:usertable") == [b"user5500"]
        assert oracle.splits(f"{live}:traces") == [bytes([salt]) + bytes(7) for salt in (8, 16, 24)]
        traces = [oracle.describe(f"{name}:traces").families["s"] for name in flags]
        assert [each.effective["time_to_live"] for each in traces] == [30 * 86400, 180 * 86400]
        bodies = oracle.describe(f"{live}:documents").families["b"].effective
        assert (bodies["mob_enabled"], bodies["mob_threshold"]) == (True, 200 << 10)
        assert oracle.describe(f"{live}:accounts").values["coprocessor$1"] == f"|{ENDPOINT}|1001|"

        exported = online("export", f"{live}:*")
        text = exported.json["spec"]
        assert f'{{ class = "{ENDPOINT}"; priority = 1001; }}' in text
        assert 'mob = true; mob_threshold = "200K";' in text
        assert online("verify", spec(text)).status == 0
        renamed = text.replace(f'name = "{live}', f'name = "{copy}')
        assert online("apply", spec(renamed)).status == 0

        properties = oracle.namespace_properties(copy)
        assert properties == oracle.namespace_properties(live) != {}
        assert len(exported.json["tables"]) == 10
        for table in exported.json["tables"]:
            original, twin = table["name"], table["name"].replace(live, copy)
            assert oracle.splits(twin) == oracle.splits(original)
            assert oracle.describe(twin) == oracle.describe(original)
    finally:
        oracle.drop_containing(prefix)
