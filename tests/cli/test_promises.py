"""docs/promises.md names no test that has been renamed or removed."""

import re

from support import ROOT


def test_every_promise_has_tests_that_exist():
    _, *promises = (ROOT / "docs" / "promises.md").read_text().split("\n## ")

    assert promises
    for promise in promises:
        tests = re.findall(r"`([^`]+)::(\w+)`", promise)
        assert tests, promise
        for path, name in tests:
            assert f" {name}(" in (ROOT / "tests" / path).read_text(), (path, name)
