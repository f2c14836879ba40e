"""Lists, tuples and dicts inside one another. As in Paddle, a dict's items are taken by sorted key."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any


def _keys(nest: dict[Any, Any]) -> list[Any]:
    try:
        return sorted(nest)
    except TypeError:
        return list(nest)


def flatten(nest: Any) -> list[Any]:
    """Return the items that are not themselves lists, tuples or dicts."""
    if isinstance(nest, dict):
        nest = [nest[key] for key in _keys(nest)]
    return [leaf for item in nest for leaf in flatten(item)] if isinstance(nest, list | tuple) else [nest]


def rebuilt(like: Any, items: Iterable[Any]) -> Any:
    """Return `items` in a list, tuple or named tuple of the same class as `like`."""
    return getattr(like, "_make", type(like))(items)


def _filled(nest: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(nest, dict):
        items = {key: _filled(nest[key], leaves) for key in _keys(nest)}
        return type(nest)((key, items[key]) for key in nest)
    if isinstance(nest, list | tuple):
        return rebuilt(nest, [_filled(item, leaves) for item in nest])
    return next(leaves)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """Undo `flatten`: return the items of `flat_sequence`, nested as `structure` is."""
    if (count := len(flatten(structure))) != len(flat_sequence):
        raise ValueError(f"pack_sequence_as: the structure holds {count} items, not {len(flat_sequence)}.")
    return _filled(structure, iter(flat_sequence))


def map_structure(func: Callable[..., Any], *structure: Any) -> Any:
    """Call `func` on the corresponding items of like structures, and nest the results in the same way."""
    results = [func(*items) for items in zip(*map(flatten, structure), strict=True)]
    return pack_sequence_as(structure[0], results)


def is_sequence(seq: Any) -> bool:
    """Tell whether `seq` is a dict, or a sequence other than a string."""
    return isinstance(seq, dict | Sequence) and not isinstance(seq, str)


def to_sequence(nest: Any) -> Any:
    """Return `nest`, in a list unless it is a sequence or a dict."""
    return nest if is_sequence(nest) else [nest]


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, skip_if: Callable[[Any], bool] | None = None
) -> None:
    """Raise unless both are nested alike. `check_types` also compares classes and keys.

    An item for which `skip_if` is true matches anything.
    """
    if skip_if is not None and (skip_if(nest1) or skip_if(nest2)):
        return
    nests = [nest for nest in (nest1, nest2) if is_sequence(nest)]
    if not nests:
        return
    if len(nests) == 1 or len(nest1) != len(nest2):
        raise ValueError(f"The structures are nested differently: {nest1!r} and {nest2!r}.")
    if check_types and type(nest1) is not type(nest2):
        raise TypeError(f"One structure has a {type(nest1).__name__}, the other a {type(nest2).__name__}.")
    if check_types and isinstance(nest1, dict) and nest1.keys() != nest2.keys():
        raise ValueError(f"The structures have different keys: {_keys(nest1)} and {_keys(nest2)}.")
    items = ([nest[key] for key in _keys(nest)] if isinstance(nest, dict) else nest for nest in nests)
    for first, second in zip(*items, strict=True):
        assert_same_structure(first, second, check_types, skip_if)


def hold_mutable_vars(structure: Any) -> bool:
    """Tell whether iterating over `structure` gives a sequence or a dict."""
    return any(map(is_sequence, structure))


def copy_mutable_vars(structure: Any) -> Any:
    """Return new containers that hold the same items."""
    return pack_sequence_as(structure, flatten(structure))
