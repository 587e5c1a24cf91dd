"""Grouping lists, and cancelling what two of them share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> defaultdict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def unshared(old: list[T], new: list[T], *keys: Callable[[T], Hashable]) -> tuple[list[T], list[T]]:
    """What is left of each list once equals are struck out in pairs, by each key in turn."""
    for key in keys:
        old, new = _less(old, new, key), _less(new, old, key)
    return old, new


def _less(items: list[T], others: list[T], key: Callable[[T], Hashable]) -> list[T]:
    spare = Counter(map(key, others))
    rest = []
    for item in items:
        spare[identity := key(item)] -= 1
        if spare[identity] < 0:
            rest.append(item)
    return rest
