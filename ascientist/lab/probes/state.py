"""What an experiment keeps between calls, saved before the first trial so that it can be put back.

A module that a trial is the first to import is not saved, so state in it shows as a trial that does not repeat.
"""

import random
import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ascientist.lab.carried import is_carried_module, path_of
from ascientist.lab.probes.variables import Variable, of_own_module

MAX_OBJECTS = 200_000
MAX_BYTES = 128 * 2**20
_ABSENT = object()
_PLAIN = (int, float, complex, str, bytes, bool, type(None), np.generic)


class SavedState:
    """Shallow copies of all that the conditions can reach. They go back in place, so no identity changes.

    `whole` is false where there was too much to copy.
    """

    def __init__(self, namespace: dict[str, Any], conditions: Iterable[Any]) -> None:
        self._globals: dict[Variable, Any] = {}
        self.whole = True
        self._namespace = namespace
        self._saved: list[tuple[str, Any, Any]] = []
        seen: dict[int, Any] = {}
        size = 0
        waiting = deque(("", function) for function in conditions)
        while waiting and self.whole:
            name, thing = waiting.popleft()
            if id(thing) in seen or thing is namespace:
                continue
            seen[id(thing)] = thing
            if isinstance(thing, np.ndarray):
                size += thing.nbytes
            self.whole = len(seen) < MAX_OBJECTS and size < MAX_BYTES
            with suppress(Exception):  # an object may refuse to be looked at
                if self.whole and (content := self._content(thing)) is not None:
                    self._saved.append((name, thing, content))
                waiting.extend(pair for pair in self._parts(name, thing) if not isinstance(pair[1], _PLAIN))

    def restore(self) -> list[str]:
        """Puts everything back, and returns the names of what had changed."""
        changed = []
        for variable, value in self._globals.items():
            now = variable.namespace.get(variable.name, _ABSENT)
            # A package gains a variable when one of its modules is first imported, and would not gain it again.
            if now is not value and not (variable.file and isinstance(now, types.ModuleType)):
                changed.append(_label(variable))
                variable.namespace[variable.name] = value
                if value is _ABSENT:
                    del variable.namespace[variable.name]
        for name, thing, content in self._saved:
            if not _same(self._content(thing), content):
                changed.append(name)
                _restore_content(thing, content)
        return sorted(set(filter(None, changed)))

    def _is_own(self, thing: Any) -> bool:
        module = getattr(thing, "__module__", None)
        return bool(module == self._namespace.get("__name__")) or is_carried_module(module)

    def _content(self, thing: Any) -> Any:
        if isinstance(thing, np.ndarray):
            return thing.copy() if thing.flags.writeable else None
        if isinstance(thing, dict):
            return [part for pair in thing.items() for part in pair]
        if isinstance(thing, list | set | deque):
            return list(thing)
        if isinstance(thing, np.random.Generator):
            return _State(thing.bit_generator.state)
        if isinstance(thing, np.random.RandomState):
            return _State(thing.get_state(legacy=False))
        if type(thing) is random.Random:
            return _State(thing.getstate())
        if isinstance(thing, types.CellType):
            return [thing.cell_contents]
        if isinstance(thing, types.ModuleType):  # whose variables are saved by name
            return None
        if isinstance(thing, type):
            if not self._is_own(thing):
                return None
            return [part for pair in vars(thing).items() if not pair[0].startswith("__") for part in pair]
        if _is_table(thing):
            return thing.copy()
        return _State(thing.cache_info().currsize) if hasattr(thing, "cache_clear") and self._is_own(thing) else None

    def _parts(self, name: str, thing: Any) -> Iterator[tuple[str, Any]]:
        parts: Iterable[Any] = ()
        if isinstance(thing, types.FunctionType) and (self._has_own_globals(thing) or self._is_own(thing)):
            name = name or thing.__name__
            parts = [vars(thing), thing.__defaults__, thing.__kwdefaults__]
            if self._has_own_globals(thing):
                yield from self._save_globals(thing)
                parts += thing.__closure__ or ()
        elif isinstance(thing, types.ModuleType):
            if module := of_own_module(thing):
                yield from self._save(Variable.of(module, key) for key in list(module) if not key.startswith("__"))
        elif isinstance(thing, dict):
            parts = thing.values()
        elif isinstance(thing, list | tuple | deque):
            parts = thing
        elif isinstance(thing, types.CellType):
            parts = [thing.cell_contents]
        elif isinstance(thing, types.MethodType):
            parts = [thing.__self__, thing.__func__]
        elif isinstance(thing, type):
            parts = [*vars(thing).values(), *thing.__bases__] if self._is_own(thing) else ()
        elif isinstance(thing, staticmethod | classmethod):
            parts = [thing.__func__]
        elif self._is_own(thing) or type(thing).__module__.startswith(("sklearn", "codeblocks", "types")):
            parts = [type(thing), getattr(thing, "__dict__", None)]
        yield from ((name, part) for part in parts)

    def _has_own_globals(self, function: types.FunctionType) -> bool:
        return function.__globals__ is self._namespace or bool(path_of(function.__globals__.get("__file__")))

    def _save_globals(self, function: types.FunctionType) -> Iterator[tuple[str, Any]]:
        """Saves the variables that the function names, and yields their values and the modules that it imports."""
        used = sorted(names_used(function.__code__))
        yield from self._save(Variable.of(function.__globals__, name) for name in used)
        for name in used:
            for thing in (function.__globals__.get(name), sys.modules.get(name)):
                if module := of_own_module(thing):
                    yield name, thing
                    yield from self._save(Variable.of(module, key) for key in used)  # also those that it will add

    def _save(self, variables: Iterable[Variable]) -> Iterator[tuple[str, Any]]:
        for variable in variables:
            self._globals[variable] = variable.namespace.get(variable.name, _ABSENT)
            yield _label(variable), self._globals[variable]


class _State:
    """A generator's state, or the size of a cache."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _label(variable: Variable) -> str:
    return f"{variable.name} in {variable.file}" if variable.file else variable.name


def _is_table(thing: Any) -> bool:
    return type(thing).__name__ == "DataFrame" and type(thing).__module__.startswith("pandas")


def names_used(code: types.CodeType) -> set[str]:
    inner = (names_used(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*inner)


def _same(now: Any, before: Any) -> bool:
    if isinstance(before, _State):
        return repr(now.value) == repr(before.value)
    if isinstance(before, list):
        return len(now) == len(before) and all(one is other for one, other in zip(now, before, strict=True))
    if isinstance(before, np.ndarray):
        return now is None or bool(now.tobytes() == before.tobytes())
    return bool(now.equals(before))


def _restore_content(thing: Any, content: Any) -> None:
    if isinstance(thing, np.ndarray):
        thing[...] = content
    elif isinstance(thing, dict):
        thing.clear()
        for key, value in zip(content[::2], content[1::2], strict=True):
            thing[key] = value
    elif isinstance(thing, set):
        thing.clear()
        thing.update(content)
    elif isinstance(thing, list | deque):
        thing.clear()
        thing.extend(content)
    elif isinstance(thing, np.random.Generator):
        thing.bit_generator.state = content.value
    elif isinstance(thing, np.random.RandomState):
        thing.set_state(content.value)
    elif isinstance(thing, random.Random):
        thing.setstate(content.value)
    elif isinstance(thing, types.CellType):
        thing.cell_contents = content[0]
    elif isinstance(thing, type):
        for key, value in zip(content[::2], content[1::2], strict=True):
            if vars(thing).get(key) is not value:
                setattr(thing, key, value)
    elif _is_table(thing):
        type(thing).__init__(thing, content.copy())
    else:
        thing.cache_clear()
