"""The table of finding codes, the manual and the JSON schema say the same."""

import json
import re

from support import ROOT


def in_the_source():
    table = (ROOT / "src" / "base" / "finding-codes.h").read_text()
    rows = re.findall(r'ROW\((\w+), +"([a-z-]+)", +([A-Z |]+)\)', table)
    assert len(rows) == table.count("    ROW(") > 0
    assert all(constant == code.upper().replace("-", "_") for constant, code, _ in rows)
    return sorted((code, set(severities.lower().split(" | "))) for _, code, severities in rows)


def test_the_manual_lists_each_code_with_its_severities():
    manual = (ROOT / "docs" / "findings.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \| ([a-z, ]+) \|", manual, re.MULTILINE)

    assert sorted((code, set(listed.split(", "))) for code, listed in rows) == in_the_source()


def test_the_schema_lists_each_code_with_its_severities():
    schema = json.loads((ROOT / "docs" / "output.schema.json").read_text())
    rules = schema["$defs"]["findings"]["items"]["allOf"]

    # A spec's `accept` can make any warning a note.
    possible = [(code, of | {"note"} if "warning" in of else of) for code, of in in_the_source()]

    assert possible == sorted(
        (code, set(rule["then"]["properties"]["severity"]["enum"]))
        for rule in rules
        for code in rule["if"]["properties"]["code"]["enum"]
    )


def test_each_code_is_given_somewhere():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    given = {name.lower().replace("_", "-") for name in re.findall(r"PS_FINDING_(\w+)", source)}

    assert {code for code, _ in in_the_source()} - given == set()
