"""The oracle's calls on namespaces, tables and their descriptors."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localhbase.java import Settings, setting_text

from .oracle_process import OracleProcess

# Values to set, by key. Bytes are stored as they are, and None removes the key.
Edits = Mapping[Any, str | int | bool | Path | bytes | None]


@dataclass(frozen=True)
class Descriptor:
    """A table's or a family's settings."""

    values: dict[str, str]  # as stored
    effective: dict[str, Any]  # by getter: getTimeToLive() is "time_to_live"
    configuration: dict[str, str]  # of a family
    families: dict[str, "Descriptor"]  # of a table

    @property
    def raw(self) -> dict[bytes, bytes]:
        """`values`, byte for byte."""
        return {_stored(key): _stored(value) for key, value in self.values.items()}


class TableCalls(OracleProcess):
    def namespaces(self) -> list[str]:
        return sorted(self.call("namespaces"))

    def create_namespace(self, namespace: str, properties: Settings | None = None) -> None:
        self.call("createNamespace", namespace=namespace, values=_as_text(properties))

    def namespace_properties(self, namespace: str) -> dict[str, str]:
        return dict(self.call("namespaceProperties", namespace=namespace))

    def alter_namespace(self, namespace: str, properties: Mapping[str, str | None]) -> None:
        """Set these properties and keep the others. None removes one."""
        self.call("alterNamespace", namespace=namespace, values=dict(properties))

    def drop_namespace(self, namespace: str) -> None:
        self.call("dropNamespace", namespace=namespace)

    def tables(self) -> list[str]:
        """Every user table; those in the default namespace have no prefix."""
        return sorted(self.call("tables"))

    def exists(self, table: str) -> bool:
        return bool(self.call("exists", table=table))

    def is_enabled(self, table: str) -> bool:
        return bool(self.call("isEnabled", table=table))

    def describe(self, table: str) -> Descriptor:
        return _descriptor(self.call("describe", table=table))

    def create_table(
        self,
        table: str,
        families: Iterable[str] | Mapping[str, Settings] = ("t",),
        splits: Iterable[bytes] = (),
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(families, Mapping):
            families = {name: {} for name in families}
        self.call(
            "create",
            table=table,
            families={name: _as_text(values) for name, values in families.items()},
            keys=list(splits),
            values=_as_text(settings),
        )

    def alter_table(self, table: str, settings: Edits) -> None:
        self.call("alterTable", table=table, rawValues=_in_hex(settings))

    def alter_family(
        self,
        table: str,
        family: str,
        settings: Edits,
        configuration: Mapping[str, str | None] | None = None,
    ) -> None:
        edits = {"rawValues": _in_hex(settings), "configuration": dict(configuration or {})}
        self.call("alterFamily", table=table, family=family, **edits)

    def add_family(self, table: str, family: str, settings: Settings | None = None) -> None:
        self.call("addFamily", table=table, family=family, values=_as_text(settings))

    def drop_family(self, table: str, family: str) -> None:
        self.call("dropFamily", table=table, family=family)

    def disable(self, table: str) -> None:
        self.call("disable", table=table)

    def enable(self, table: str) -> None:
        self.call("enable", table=table)

    def flush(self, table: str) -> None:
        self.call("flush", table=table)

    def drop(self, table: str) -> None:
        self.call("drop", table=table)

    def drop_containing(self, text: str) -> None:
        """Drop every table and namespace whose name contains `text`."""
        self.call("dropContaining", text=text)


def _as_text(settings: Settings | None) -> dict[str, str]:
    return {name: setting_text(value) for name, value in (settings or {}).items()}


def _stored(value: str | int | bool | Path | bytes) -> bytes:
    if isinstance(value, bytes):
        return value
    return setting_text(value).encode(errors="surrogateescape")


def _in_hex(edits: Edits) -> dict[str, bytes | None]:
    return {
        _stored(key).hex(): None if value is None else _stored(value)
        for key, value in edits.items()
    }


def _descriptor(fields: Mapping[str, Any]) -> Descriptor:
    def decode(text: str) -> str:
        return bytes.fromhex(text).decode(errors="surrogateescape")

    def snake_case(getter: str) -> str:
        return "_".join(re.findall(r"[A-Z][a-z]+|[A-Z]+(?![a-z])", getter)).lower()

    return Descriptor(
        values={decode(key): decode(value) for key, value in fields["values"].items()},
        effective={snake_case(getter): value for getter, value in fields["effective"].items()},
        configuration=fields.get("configuration", {}),
        families={name: _descriptor(family) for name, family in fields.get("families", {}).items()},
    )
