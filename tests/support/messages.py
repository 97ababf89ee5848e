"""Find the ends of Thrift and HTTP messages in a stream, and write Thrift's binary protocol."""

import re
import struct
from io import BufferedIOBase

STOP, BOOL, I32, STRING, STRUCT, MAP, SET, LIST = 0, 2, 8, 11, 12, 13, 14, 15

_FIXED_SIZES = {BOOL: 1, 3: 1, 4: 8, 6: 2, I32: 4, 10: 8}
_CALL_HEADER = b"\x80\x01\x00\x01"


class _Reader:
    """Keeps what it has read, and raises EOFError at the end of the stream."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream
        self.bytes = bytearray()

    def take(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError
        self.bytes += data
        return data

    def line(self) -> bytes:
        data = self._stream.readline()
        if not data.endswith(b"\n"):
            raise EOFError
        self.bytes += data
        return data.strip()

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def skip(self, kind: int) -> None:
        if kind == STRUCT:
            while (field := self.number(1)) != STOP:
                self.take(2)
                self.skip(field)
        elif kind in (MAP, SET, LIST):
            element_kinds = self.take(2 if kind == MAP else 1)
            for element in element_kinds * self.number(4):
                self.skip(element)
        else:
            self.take(self.number(4) if kind == STRING else _FIXED_SIZES[kind])


def read_thrift(stream: BufferedIOBase) -> bytes:
    """One unframed binary message. Like the gateway, it waits for ever on a frame."""
    reader = _Reader(stream)
    start = reader.take(4)
    if not start.startswith(_CALL_HEADER[:2]):
        while start[0] < 0x80:
            reader.take(1)
        raise EOFError
    for kind in (STRING, I32, STRUCT):
        reader.skip(kind)
    return bytes(reader.bytes)


def read_http(stream: BufferedIOBase) -> bytes:
    reader = _Reader(stream)
    if not reader.take(4).isalpha():
        raise EOFError
    while reader.line():
        pass
    if length := re.search(rb"(?im)^content-length: *(\d+)", reader.bytes):
        reader.take(int(length[1]))
    elif re.search(rb"(?im)^transfer-encoding: *chunked", reader.bytes):
        while size := int(reader.line(), 16):
            reader.take(size + 2)
        reader.line()
    return bytes(reader.bytes)


def method_of(request: bytes) -> str:
    start = request.index(_CALL_HEADER) + 8
    return request[start : start + int.from_bytes(request[start - 4 : start])].decode()


def binary(value: bytes) -> bytes:
    return struct.pack(">i", len(value)) + value


def fields(*members: tuple[int, int, bytes]) -> bytes:
    """A struct of (id, type, encoded value)."""
    encoded = (struct.pack(">bh", kind, number) + value for number, kind, value in members)
    return b"".join(encoded) + bytes([STOP])


def elements(kind: int, values: list[bytes]) -> bytes:
    return struct.pack(">bi", kind, len(values)) + b"".join(values)


def reply(method: str, kind: int, result: bytes) -> bytes:
    return b"\x80\x01\x00\x02" + binary(method.encode()) + bytes(4) + fields((0, kind, result))


def http_response(status: int, body: bytes = b"", *headers: str) -> bytes:
    lines = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(body)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + body
