"""A run's files by name. Each is turned into bytes, or read from them, at most once and only when that is needed."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, cast


@dataclass
class _Entry:
    content: bytes | None = None
    value: Any = None
    write: Callable[[Any], bytes] | None = None


class Contents(MutableMapping[str, bytes]):
    """The values are shared with copies and with callers, and so must not be changed in place."""

    def __init__(self, files: Mapping[str, bytes] = {}) -> None:
        self._entries = {name: _Entry(content) for name, content in files.items()}

    def put[Value](self, name: str, value: Value, write: Callable[[Value], bytes]) -> None:
        self._entries[name] = _Entry(value=value, write=write)

    def value[Value](self, name: str, read: Callable[[bytes], Value]) -> Value:
        if (entry := self._entries[name]).value is None:
            entry.value = read(self[name])
        return cast(Value, entry.value)

    def copy(self) -> Contents:
        copy = Contents()
        copy._entries = dict(self._entries)
        return copy

    def __getitem__(self, name: str) -> bytes:
        if (entry := self._entries[name]).content is None:
            assert entry.write
            entry.content = entry.write(entry.value)
        return entry.content

    def __setitem__(self, name: str, content: bytes) -> None:
        self._entries[name] = _Entry(content)

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
