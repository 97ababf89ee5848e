"""Files of split keys and of sample keys, as people save them."""

import gzip
import random

import pytest

from support.planner import in_hex, split_by

CLEAN = "100\n\\x00\\x00\\xA6\nuser|café\n200\n"
KEYS = in_hex(b"\x00\x00\xa6", "100", "200", "user|café")
BY_KEYS = split_by("keys", 'file = "keys.txt";')
BY_SAMPLE = split_by("sample", 'file = "keys.txt"; regions = 4;')

SAME_MEANING = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "blank lines": ("\n" + CLEAN.replace("\n", "\n \t\n")).encode(),
    "lower-case escapes": CLEAN.lower().encode(),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", SAME_MEANING)
def test_other_ways_to_save_keys(plan, form):
    plan.write("keys.txt", SAME_MEANING[form])
    assert plan(BY_KEYS).splits == KEYS
    assert plan(BY_SAMPLE).splits == KEYS[1:]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a\nb \n", 2, "white space"),
        ("  a\n  b\n", 1, "white space"),
        ("a\n\ufeffb\n", 2, "white space"),
        ("# cuts\na\n", 1, "no comments"),
        ('"a"\n"b"\n', 1, "in quotes"),
        ("'a',\n'b',\n", 1, "in quotes"),
        ("b'\\x00\\x01'\n", 1, "in quotes"),
        ("a\t1\nb\t2\n", 1, "one column"),
        ("a\n\\\\x00\n", 2, "one backslash"),
        ("a\n\\x00\\x00\\n\n", 2, "no escape but"),
        ("a\n\\x0\n", 2, "two hex digits"),
        ("100,200,300\n", 1, "one key or several"),
        ("\n100 200 300\n", 2, "one key or several"),
        ("100,\n200,\n300\n", 1, "end in a separator"),
        ("100;;\n;;\n200;;\n", 1, "end in a separator"),
        ("Cuts for the users\n\n100\n200\n", 1, "a title"),
        ("Key\n100\n200\n", 1, "a header"),
        ("row_key,count\na,1\nb,2\n", 1, "a header"),
        pytest.param("a\nb\n".encode("utf-16"), 1, "UTF-8", id="UTF-16"),
        pytest.param("a\né\n".encode("latin-1"), 2, "UTF-8", id="ISO-8859-1"),
    ],
)
def test_what_would_become_part_of_a_key_is_refused(plan, text, line, cause):
    plan.write("keys.txt", text)
    for spec in (BY_KEYS, BY_SAMPLE):
        plan.refuses(spec, f"keys.txt:{line}:", cause)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("\\x6Bey\nz\\x20\n", ["key", "z "]),
        ("a\\x2Cb\n", ["a,b"]),
        ("a,1\nb,2\n", ["a,1", "b,2"]),
        ("new haven\nnew york\nogden\n", ["new haven", "new york", "ogden"]),
        ("akron\nkey\nnew york\n", ["akron", "key", "new york"]),
    ],
)
def test_keys_that_only_look_odd(plan, text, keys):
    plan.write("keys.txt", text)
    assert plan(BY_KEYS).splits == in_hex(*keys)


def test_a_repeated_split_key(plan):
    plan.write("keys.txt", "a\nb\na\n")
    plan.refuses(BY_KEYS, "keys.txt:3:", "on line 1 too")


def test_an_empty_file_leaves_no_table_unsplit(plan):
    plan.write("keys.txt", "\n")
    plan.refuses(BY_KEYS, "keys.txt", "no key")


def test_a_sample_of_binary_keys_as_hbase_prints_them(plan):
    def printed(key):
        return "".join(chr(b) if 32 <= b < 127 and b != 92 else f"\\x{b:02X}" for b in key)

    draws = random.Random(1)
    keys = sorted(bytes([a, 0, draws.randrange(256)]) for a in range(256))
    plan.write("keys.txt", "\n".join(map(printed, keys)))
    assert plan(BY_SAMPLE).splits == in_hex(keys[64], keys[128], keys[192])


def test_format_keys_reads_back_with_every_byte(plan):
    keys = [b"text" + bytes([byte]) for byte in range(256)]
    listed = ", ".join(f'"text\\x{byte:02x}"' for byte in range(256))
    result = plan.run(split_by("keys", f"keys = [{listed}];"), "--format", "keys")
    plan.write("keys.txt", result.stdout_bytes)
    assert plan(BY_KEYS).splits == in_hex(*keys)
