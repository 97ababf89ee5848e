#!/usr/bin/env python3
"""Run Thrift's C generator, and mend two leaks and a race in what it writes.

usage: generate.py THRIFT IDL OUTPUT_FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

CHAIN_UP = "  G_OBJECT_CLASS (g_type_class_peek (THRIFT_TYPE_STRUCT))->finalize (object);\n"


def chain_finalizers(source: str) -> str:
    """A finalizer that does not call its parent's leaks 48 bytes an object."""

    def mend(match: re.Match[str]) -> str:
        body = match[1]
        return body + ("" if "->finalize" in body else CHAIN_UP) + "}"

    return re.sub(r"^(\w+_finalize \(GObject \*object\)\n.*?)^}", mend, source, flags=re.M | re.S)


def own_map_keys(source: str) -> str:
    """A map's key leaks when its value cannot be read."""

    def mend(match: re.Match[str]) -> str:
        return f"g_autofree {match[1]}g_steal_pointer (&{match[2]})"

    reading = r"(gchar \* (key\d+) = NULL;\s+gchar \* val\d+ = NULL;\s+if \(\2 != NULL\).*?)"
    return re.sub(reading + r"\(gpointer\) \2\b", mend, source, flags=re.S)


def register_types_once(source: str) -> str:
    """Two threads that first use a type at the same moment both register it, and one gets none."""
    unguarded = (
        r"static GType type = 0;\s+if \(type == 0\)(.*?)type = (g_type_register_static .*?);"
    )
    guarded = (
        r"static gsize type = 0;\n  if (g_once_init_enter (&type))\1g_once_init_leave (&type, \2);"
    )
    mended, count = re.subn(unguarded, guarded, source, flags=re.S)
    if count != source.count("g_type_register_static"):
        sys.exit("generate.py: this Thrift compiler registers its types in an unknown way")
    return mended


def main() -> None:
    thrift, idl, folder = sys.argv[1:]
    subprocess.run([thrift, "--gen", "c_glib", "-out", folder, idl], check=True)
    types = Path(folder, "hb_gateway_types.c")
    types.write_text(register_types_once(own_map_keys(chain_finalizers(types.read_text()))))
    service = Path(folder, "hb_t_h_base_service.c")
    service.write_text(register_types_once(service.read_text()))


if __name__ == "__main__":
    main()
