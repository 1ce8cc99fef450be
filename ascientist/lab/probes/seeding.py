"""Does a condition whose trials all agree use its seed at all?"""

import ast
import random
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns, Watcher
from ascientist.lab.probes.source import CodePlace, called, names
from ascientist.lab.trial import Trial

_SEEDERS = {"seed", "default_rng", "RandomState", "Random", "manual_seed", "SeedSequence", "PCG64"}


def generator_states(*more: Any) -> list[Any]:
    """Something that changes with each draw from the global generators, or from those among `more`."""
    states: list[Any] = []
    for generator in (random, np.random, *more):
        if isinstance(generator, np.random.Generator):
            states.append(repr(generator.bit_generator.state))
        elif generator is np.random or isinstance(generator, np.random.RandomState):
            state = generator.get_state(legacy=False)["state"]
            states.append((state["key"][0], state["pos"]) if "pos" in state else repr(state))
        elif generator is random or type(generator) is random.Random:
            states.append(hash(generator.getstate()))
    return states


class SeedWatcher(Watcher):
    events = ("return",)
    check = "copied trials"

    def __init__(self) -> None:
        self._ran: dict[int, CodeType] = {}
        self.returned: dict[int, float] = {}  # by the code's id, the last number that it returned
        self.drew = False  # whether anything came from the trial's seed, as far as can be told

    def begin(self, trial: Trial) -> None:
        self._trial = trial
        self._before = generator_states(trial.rng)

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        self._ran[id(frame.f_code)] = frame.f_code
        if isinstance(value, float):
            self.returned[id(frame.f_code)] = value

    @property
    def ran(self) -> set[CodeType]:
        return set(self._ran.values())

    def __exit__(self, *_: object) -> None:
        self.drew = (
            _reads_seed(self.ran) or bool(self._trial._splits) or generator_states(self._trial.rng) != self._before
        )


def look_at_seeding(reruns: Reruns, watched: dict[str, SeedWatcher]) -> None:
    constant = {name for name in watched if not any(np.ptp(reruns.column(name, m)) for m in reruns.repeatable)}
    shared = set().union(*(watched[name].ran for name in watched if name not in constant))
    if not reruns.repeatable:
        return
    for name in sorted(constant):
        own = watched[name].ran - shared
        fixed = _in_order(found for code in own for found in _seeders(reruns, code, typed_only=watched[name].drew))
        if not watched[name].drew and any(_reads_seed(watched[other].ran) for other in watched.keys() - constant):
            # A shared function that the others give the trial's seed, and this one does not.
            given = (found for code in watched[name].ran & shared for found in _seeders(reruns, code, typed_only=False))
            fixed += _in_order(
                set(given) - {found for code in shared for found in _seeders(reruns, code, typed_only=True)}
            )
        if fixed and not reruns.arms[name][reruns.seeds[0]].splits:
            place, text = fixed[0]
            reruns.observe("fixed_seed", name, f"{name} seeds its own randomness, with {text} in {place}", at=place)
        elif watched[name].drew:
            reruns.observe("seed_used", name, f"{name} draws from its seed")


def look_under_noise(reruns: Reruns, name: str) -> None:
    """Where noise is added to a measurement: is the measurement one and the same, from a seed of its own?"""
    noisy = [s for s in reruns.observations if (s["kind"], s["condition"]) == ("padded", name) and s["facts"]["noisy"]]
    if not noisy or len(reruns.seeds) < 2 or not any(map(_seeds_given, reruns.source.nodes())):
        return
    one, other = SeedWatcher(), SeedWatcher()
    reruns.watch(name, reruns.seeds[0], one)
    reruns.watch(name, reruns.seeds[1], other)
    for code in one.ran:
        value = one.returned.get(id(code))
        seeders = _seeders(reruns, code, typed_only=False)
        if not seeders or value is None or value != other.returned.get(id(code)):
            continue
        for seen in noisy:
            if abs(seen["facts"]["mean"] - value) < seen["facts"]["spread"]:
                place, text = seeders[0]
                evidence = f"{name} measures {value:.4g} on every seed, with {text} in {place}, and adds noise to that"
                reruns.observe("noisy_copies", name, evidence, seen["metric"], place)


def _in_order(seeders: Iterable[tuple[CodePlace, str]]) -> list[tuple[CodePlace, str]]:
    return sorted(seeders, key=lambda seeder: (seeder[0].order(), seeder[1]))


def _reads_seed(functions: set[CodeType]) -> bool:
    return any("seed" in code.co_names for code in functions)


def _seeders(reruns: Reruns, code: CodeType, *, typed_only: bool) -> list[tuple[CodePlace, str]]:
    def typed(node: ast.expr) -> bool:
        if not typed_only and not isinstance(node, ast.Constant):
            return True
        if isinstance(node, ast.Constant):
            return isinstance(node.value, int)
        return not names(node, ast.Load) & local and isinstance(outer.value(node), int)

    outer = reruns.source.globals_of(code)
    local = {*code.co_varnames, *code.co_freevars, *code.co_cellvars} - outer.imports.keys()
    function = reruns.source.node(code)
    return [
        (reruns.source.line(reruns.source.part(code), call.lineno), text)
        for call in (ast.walk(function) if function else ())
        if isinstance(call, ast.Call)
        for seed, text in _seeds_given(call)
        if typed(seed)
    ]


def _seeds_given(node: ast.AST) -> list[tuple[ast.expr, str]]:
    """Each seed that a call is given, with the code that gives it."""
    if not isinstance(node, ast.Call):
        return []
    given = [(node.args[0], ast.unparse(node))] if called(node) in _SEEDERS and len(node.args) == 1 else []
    return given + [(k.value, ast.unparse(k)) for k in node.keywords if k.arg in ("random_state", "seed")]
