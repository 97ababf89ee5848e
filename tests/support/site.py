"""Write Hadoop's configuration files."""

from collections.abc import Mapping
from xml.sax.saxutils import escape


def properties(settings: Mapping[str, object]) -> str:
    """One line for each."""
    return "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    )


def configuration(*parts: str | Mapping[str, object]) -> str:
    """A whole file, whose first part begins on line 2."""
    body = "".join(part if isinstance(part, str) else properties(part) for part in parts)
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n{body}</configuration>\n'
