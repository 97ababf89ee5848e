"""The keys that each split rule gives."""

import pytest

from support.planner import in_hex, one_table, split_by


def uid_flags(uids, regions):
    return ("--uid-range", uids, "--regions", regions)


class TestByUid:
    def test_5000_metrics_in_30_regions(self, plan):
        splits = plan(None, *uid_flags("1-5000", 30)).splits
        assert (splits[0], splits[-1]) == ("0000A7", "0012E2")
        assert splits == [f"{1 + cut * 5000 // 30:06X}" for cut in range(1, 30)]

    @pytest.mark.parametrize("uids", ["[1, 840]", "840", '"1-840"', "[0x000001, 0x000348]"])
    def test_regions_sized_by_metric_count(self, plan, uids):
        result = plan(split_by("uid", f"range = {uids}; regions = 4;"))
        assert result.splits == ["0000D3", "0001A5", "000277"]

    def test_a_range_that_starts_later(self, plan):
        assert plan(None, *uid_flags("101-200", 2)).splits == ["000097"]

    @pytest.mark.parametrize(
        ("regions", "splits"),
        [(4, ["400000", "800000", "C00000"]), (16, [f"{n:X}00000" for n in range(1, 16)])],
    )
    def test_random_uids(self, plan, regions, splits):
        spec = f"opentsdb = {{ random_metrics = true; regions = {regions}; }};"
        assert plan(spec).splits == splits

    @pytest.mark.parametrize("width", [1, 2, 8])
    def test_the_whole_of_any_width(self, plan, width):
        spec = f"opentsdb = {{ metric_width = {width}; range = {256**width - 1}; regions = 3; }};"
        assert plan(spec).splits == ["55" * (width - 1) + "56", "AA" * (width - 1) + "AB"]

    def test_cuts_inside_salt_buckets(self, plan):
        spec = "opentsdb = { salt_width = 1; salt_buckets = 2; range = 90; regions = 6; };"
        assert plan(spec).splits == ["0000001F", "0000003D", "01", "0100001F", "0100003D"]

    def test_one_region_has_no_cuts(self, plan):
        assert plan(None, *uid_flags(5000, 1)).splits == []

    def test_a_cut_is_printed_in_upper_case(self, plan):
        result = plan.run(None, *uid_flags(18, 2), "--format", "keys")
        assert result.stdout == "\\x00\\x00\\x0A\n"

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ("range = 5000; regions = 0;", "at least 1 region"),
            ("range = 5; regions = 6;", "more regions than UIDs"),
            ("range = 16777216; regions = 2;", "past the UID width"),
            ("range = [9, 1]; regions = 2;", "backwards"),
            ("range = [1, 5,000]; regions = 2;", "thousands separators"),
            ("range = 5000;", "how many regions?"),
            ("regions = 4;", "--uid-range"),
            ("random_metrics = true; range = [1, 5000]; regions = 4;", "ignore any range"),
            ("random_metrics = true; metric_width = 8; regions = 4;", "wider than 7 bytes"),
            ("metric_width = 9;", "from 1 to 8"),
        ],
    )
    def test_refusals(self, plan, settings, cause):
        plan.refuses(f"opentsdb = {{ {settings} }};", cause)


class TestBySalt:
    @pytest.mark.parametrize(
        ("salt", "settings", "splits"),
        [
            ("salt_width = 1; salt_buckets = 4;", "", ["01", "02", "03"]),
            ("salt_width = 2;", "", [f"{bucket:04X}" for bucket in range(1, 20)]),
            ("salt_width = 1; salt_buckets = 256;", "regions = 4;", ["40", "80", "C0"]),
            ("salt_width = 5; salt_buckets = 3;", "", ["0100000001", "0200000002"]),
        ],
    )
    def test_cuts(self, plan, salt, settings, splits):
        assert plan(f"opentsdb = {{ {salt} }};" + split_by("salt", settings)).splits == splits

    @pytest.mark.parametrize(
        ("salt", "cause"),
        [
            ("salt_width = 1; salt_buckets = 300;", "300 salt buckets do not fit"),
            ("salt_width = 1; salt_buckets = 4;", "more regions than salt buckets"),
            ("salt_buckets = 8;", "no salt without a width"),
            ("", "salt width is 0"),
        ],
    )
    def test_refusals(self, plan, salt, cause):
        spec = f"opentsdb = {{ {salt} }};" + split_by("salt", "regions = 8;")
        plan.refuses(spec, "spec.cfg:1:", cause)


class TestByKeys:
    def test_four_keys_make_five_regions(self, plan):
        result = plan(split_by("keys", 'keys = ["100", "200", "300", "400"];', name="user"))
        assert result.splits == in_hex("100", "200", "300", "400")
        assert result.table["regions"]["planned"] == 5

    def test_bytes_sort_unsigned(self, plan):
        keys = r'keys = ["\xFF", "é", "a\"\\b", "a", "\n"];'
        assert plan(split_by("keys", keys)).splits == in_hex("\n", "a", 'a"\\b', "é", b"\xff")

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ('keys = ["a", "b"]; regions = 2;', "2 keys make 3 regions"),
            ('keys = ["a"]; file = "keys.txt";', "either `keys` or `file`"),
            ('file = "absent.txt";', "cannot read absent.txt"),
        ],
    )
    def test_refusals(self, plan, settings, cause):
        plan.refuses(split_by("keys", settings), "spec.cfg:1:", cause)


class TestAsRegionSplitter:
    @pytest.mark.parametrize(
        ("rule", "settings", "keys"),
        [
            ("hex", "", ["55555555", "aaaaaaaa"]),
            ("decimal", "", ["33333333", "66666666"]),
            ("uniform", "", [b"\x55" * 8, b"\xaa" * 8]),
            ("hex", 'first = "10"; last = "0x0ff";', ["060", "0b0"]),
            ("decimal", 'first = "0"; last = "0299";', ["0100", "0200"]),
            ("uniform", r'first = "\x10"; last = "\x3F";', [b"\x20", b"\x30"]),
        ],
    )
    def test_three_regions(self, plan, rule, settings, keys):
        assert plan(split_by(rule, f"regions = 3; {settings}")).splits == in_hex(*keys)

    @pytest.mark.parametrize(
        ("rule", "settings", "cause"),
        [
            ("hex", "", "how many regions?"),
            ("hex", 'regions = 17; last = "f";', "more regions than keys"),
            ("hex", 'regions = 2; last = "xyz";', "only hex digits"),
            ("decimal", 'regions = 2; last = "ff";', "only decimal digits"),
            ("decimal", 'regions = 2; first = "100"; last = "99";', "must be below"),
            ("uniform", "regions = 2; last = 255;", "in quotes"),
        ],
    )
    def test_refusals(self, plan, rule, settings, cause):
        plan.refuses(split_by(rule, settings), "spec.cfg:1:", cause)


class TestBySample:
    @staticmethod
    def spec(plan, keys, regions):
        plan.write("sample.txt", "".join(f"{key}\n" for key in keys))
        return split_by("sample", f'file = "sample.txt"; regions = {regions};')

    def test_text_keys_are_cut_as_text(self, plan):
        spec = self.spec(plan, [f"k{n}" for n in range(10)], 2)
        assert plan.run(spec, "--format", "keys").stdout == "k5\n"

    def test_order_and_repeats_do_not_matter(self, plan):
        assert plan(self.spec(plan, "faaaaaaaecdb", 3)).splits == in_hex("c", "e")

    def test_too_few_keys(self, plan):
        plan.refuses(self.spec(plan, "abab", 3), "3 regions for 2 distinct keys")


class TestSettingsThatWouldChangeNothing:
    """Their author believes in cuts that are not there."""

    @pytest.mark.parametrize("flag", ["--regions", "--uid-range"])
    def test_a_flag(self, plan, flag):
        spec = split_by("hex", "regions = 4;")
        plan.refuses(spec, f"{flag} would change nothing", flags=(flag, 8), code="usage")

    @pytest.mark.parametrize("setting", ["regions = 30", "range = 5000", 'compression = "GZ"'])
    def test_the_opentsdb_group_beside_an_unsplit_table(self, plan, setting):
        spec = f"opentsdb = {{ {setting}; }};\n" + one_table(name="tsdb")
        plan.refuses(spec, "spec.cfg:1:", "all_tables = true")

    def test_growth_with_a_range(self, plan):
        spec = 'opentsdb = { range = 100; regions = 4;\n growth = "25%"; };'
        plan.refuses(spec, "spec.cfg:2: growth", "split by load")
