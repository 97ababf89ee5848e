"""Just enough of protobuf's wire format to look into HBase's calls and to forge its replies."""

from collections import defaultdict

Value = int | bytes | str


def varint(number: int) -> bytes:
    head = bytearray()
    while number > 0x7F:
        head.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*head, number])


def delimited(payload: bytes) -> bytes:
    return varint(len(payload)) + payload


def field(number: int, value: Value) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + delimited(value.encode() if isinstance(value, str) else value)


def take_varint(data: bytes, start: int = 0) -> tuple[int, int]:
    """The number, and the position after it."""
    end = next(i for i in range(start, len(data)) if data[i] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[start:end])), end


def take_delimited(data: bytes, start: int = 0) -> tuple[bytes, int]:
    size, start = take_varint(data, start)
    return data[start : start + size], start + size


class Message:
    """`message[3]` lists the bytes in field 3, and `message.number(3)` gives its varint."""

    def __init__(self, data: bytes) -> None:
        self._bytes: dict[int, list[bytes]] = defaultdict(list)
        self._numbers: dict[int, int] = {}
        position = 0
        while position < len(data):
            tag, position = take_varint(data, position)
            if tag & 7 == 0:
                self._numbers[tag >> 3], position = take_varint(data, position)
            elif tag & 7 == 2:
                payload, position = take_delimited(data, position)
                self._bytes[tag >> 3].append(payload)
            else:
                position += 8 if tag & 7 == 1 else 4

    def __getitem__(self, number: int) -> list[bytes]:
        return self._bytes[number]

    def number(self, number: int) -> int:
        return self._numbers.get(number, 0)
