"""Offline plans, for tests that ask what an input means or why it is refused."""

import textwrap
from pathlib import Path
from typing import Any

from .outcomes import JSON, assert_failed
from .presplit import Presplit, Result


def one_table(body: str = "", family: str = "", name: str = "t") -> str:
    """A spec of one line, with `body` in its table and `family` in the table's family."""
    return f'tables = ({{ name = "{name}"; families = ({{ name = "f"; {family} }}); {body} }});\n'


def split_by(rule: str, settings: str = "", name: str = "t") -> str:
    return one_table(f'split = {{ by = "{rule}"; {settings} }};', name=name)


def in_hex(*keys: str | bytes) -> list[str]:
    """Keys as JSON output has them."""
    return [(key.encode() if isinstance(key, str) else key).hex().upper() for key in keys]


class Plan:
    """The JSON of a plan that succeeded. What names no table is about the first."""

    def __init__(self, result: Result) -> None:
        assert result.status == 0, result
        self.json = result.json
        self.tables = {table["name"]: table for table in self.json["tables"]}
        self.table = self.json["tables"][0]
        self.splits = self.table["splits"]
        self.forecast = self.table["forecast"]
        self.settings = self.table["settings"]
        self.family = self.table["families"][0]["settings"]

    def findings(self, severity: str) -> dict[str, str]:
        """Messages by code, of the plan and all its tables."""
        found = [item for part in (self.json, *self.json["tables"]) for item in part["findings"]]
        return {item["code"]: item["message"] for item in found if item["severity"] == severity}

    @property
    def warnings(self) -> dict[str, str]:
        return self.findings("warning")

    @property
    def notes(self) -> dict[str, str]:
        return self.findings("note")

    @property
    def all_splits(self) -> dict[str, list[str]]:
        return {name: table["splits"] for name, table in self.tables.items()}

    @property
    def uids(self) -> dict[str, int]:
        return {pin["metric"]: int(pin["uid"], 16) for pin in self.json["uids"]["assignments"]}


class Planner:
    """Runs in a folder of its own. A spec is written there as spec.cfg; None means no spec."""

    def __init__(self, presplit: Presplit, folder: Path) -> None:
        self.folder = folder
        self._presplit = presplit

    def write(self, name: str, content: str | bytes) -> None:
        """Bytes and text are written as they are."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def verb(self, *arguments: object, **options: Any) -> Result:
        return self._presplit(*arguments, cwd=self.folder, **options)

    def run(self, spec: str | bytes | None, *arguments: object) -> Result:
        if spec is None:
            return self.verb("plan", *arguments)
        self.write("spec.cfg", textwrap.dedent(spec) if isinstance(spec, str) else spec)
        return self.verb("plan", "spec.cfg", *arguments)

    def __call__(self, spec: str | bytes | None, *arguments: object) -> Plan:
        return Plan(self.run(spec, *arguments, *JSON))

    def refuses(
        self,
        spec: str | bytes | None,
        *words: str,
        flags: tuple[object, ...] = (),
        code: str = "input",
    ) -> None:
        """Exit status 2, no table, and a message with `words`."""
        result = self.run(spec, *flags, *JSON)
        assert_failed(result, 2, code, *words)
        assert result.json["tables"] == [], result
