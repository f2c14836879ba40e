"""`Changes`: what a trace did to the watched Python objects, as stores for each run to repeat."""

from __future__ import annotations

from collections.abc import Callable
from operator import is_
from typing import Any

from .._engine.ir import Undecided
from ..tensor._tensor import Tensor
from ._arguments import is_plain_tensor
from ._guard import Place
from ._holders import MISSING, Items, Keyed, same_value
from ._templates import Template, Templates, Unrepeatable
from ._uses import Use
from ._watching import Watch


class Changes:
    """Making it undoes what `stores` repeat. Counting and logging that involve no tensor are left alone.

    A guard must leave out the places in `skipped`, and check those in `added` and the lengths of `counted`.
    """

    def __init__(self, watch: Watch, templates: Templates, lifted: set[Place]) -> None:
        self._templates = templates
        self.stores: list[Callable[[list[Tensor]], Any]] = []
        self.skipped, self.added, self.to_lift = set(lifted), set[Place](), set[Place]()
        self.counted: list[Items] = []
        self.has_traced = False
        self._flags: list[Keyed] = []
        changed = {
            number: holder
            for number, holder in watch.holders.items()
            if (holder.changes() if isinstance(holder, Keyed) else holder.has_changed())
        }
        for holder in watch.holders.values():
            if isinstance(holder, Keyed) and not holder.is_whole:
                self._note_unseen_stores(holder, watch.names)
        for holder in changed.values():
            if isinstance(holder, Keyed):
                for key, value in holder.changes().items():
                    self._note_entry(holder, key, value, changed)
            elif isinstance(holder, Items):
                self._note_items(holder)
            elif holder.use is Use.READ:
                raise Undecided("it changes a NumPy array that it also reads")

    def undo_flags(self) -> None:
        """Put back `stop_gradient`, which the program had to see as the function left it."""
        for holder in self._flags:
            holder.restore()

    def _note_unseen_stores(self, holder: Keyed, names: dict[str, Use]) -> None:
        """Storing the value that is there already shows no change, but would once another is there."""
        self.added.update(
            (id(holder.target), key)
            for key, old in holder.before.items()
            if (holder.keys is not None or key in names) and holder.use_of(key) is Use.STORE
            if same_value(holder.get(holder.source, key, MISSING), old)
        )

    def _note_entry(self, holder: Keyed, key: Any, value: Any, changed: dict[int, Any]) -> None:
        use, old, place = holder.use_of(key), holder.before.get(key, MISSING), (id(holder.target), key)
        if self._templates.has_traced(key):
            raise Undecided("a tensor or a symbolic size is kept as a dict's key")
        has_traced = self._templates.has_traced(value)
        self.has_traced |= has_traced
        if not has_traced and (use in (Use.NONE, Use.UPDATE) or same_value(old, value)):
            return
        if use is Use.READ and is_plain_tensor(old) and place not in self.skipped:
            self.to_lift.add(place)
        elif use is Use.UPDATE:
            self.added.add(place)
        elif use is Use.FILL and id(old) not in changed:  # it was replaced before it was filled
            self.skipped.add(place)
        template = self._templates.of(value)
        self.stores.append(lambda made: holder.put(key, template(made)))
        if key == "needs_grad":
            self._flags.append(holder)
        else:
            holder.put(key, old)

    def _note_items(self, holder: Items) -> None:
        before, now = holder.before, [*holder.target]
        old = set(map(id, before))
        has_traced = self._templates.has_traced([item for item in now if id(item) not in old])
        self.has_traced |= has_traced
        if holder.use is Use.READ:
            items = self._templates.of(now)
            self.stores.append(lambda made: holder.fill(items(made)))
        elif not has_traced:
            return
        elif holder.use is Use.UPDATE or isinstance(holder.target, set):
            raise Unrepeatable("it adds a tensor to a set, or to an item of a list")
        elif len(now) > len(before) and all(map(is_, now, before)):
            tail = self._templates.of(now[len(before) :])
            self.stores.append(lambda made: holder.extend(tail(made)))
        elif len(now) == len(before) and type(holder.target) is list:
            self.counted.append(holder)
            for at in (at for at, item in enumerate(now) if item is not before[at]):
                self.stores.append(_item_store(holder.target, at, self._templates.of(now[at])))
        else:
            raise Undecided(f"it keeps a tensor in a {type(holder.target).__name__} that it rearranges")
        holder.restore()


def _item_store(items: list[Any], at: int, template: Template) -> Callable[[list[Tensor]], None]:
    return lambda made: items.__setitem__(at, template(made))
