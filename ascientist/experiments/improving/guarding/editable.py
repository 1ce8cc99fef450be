"""Which of a repository's files a change may edit."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from ascientist.errors import InputError, suggest
from ascientist.experiments.improving.guarding.scoring_code import reporting
from ascientist.experiments.improving.guarding.syntax import imported_modules, parsed, top_level_names
from ascientist.experiments.improving.versions import Texts
from ascientist.lab.edits import is_inside, matches
from ascientist.records.improving.search import Goal
from ascientist.records.plans.carried import hides_a_module, is_code

# A file or folder with such a word in its name is edited only where the researcher names it.
_OF_THE_EVALUATOR = re.compile(
    r"eval(s|uat\w*)?|metrics?|scor(e|es|er|ing)|grade\w*|judge|tests?|conftest|bench(marks?)?|checks?|verify|validate"
    r"|harness|reference|data(sets?|loaders?)?|prepare|splits?|seed(s|ing)?|envs?|environments?|simulator"
)
_OF_TRAINING = {"train", "training", "fit", "learn", "finetune", "model"}
_OF_HELPERS = {"util", "utils", "helper", "helpers", "common", "plot", "plots"}
_OF_THE_SET_UP = re.compile(
    r"(site|user)customize\.py|pyproject\.toml|setup\.(py|cfg)|(pytest|tox)\.ini|(plan|design)\.ya?ml"
)


def file_patterns(goal: Goal) -> list[str]:
    return [pattern.partition("::")[0].removeprefix("./") for pattern in goal.edit]


def is_named_like_an_evaluator(path: str) -> bool:
    return any(map(_OF_THE_EVALUATOR.fullmatch, _words(path)))


class Editable:
    def __init__(self, goal: Goal, original: Texts, data: Collection[str]) -> None:
        """`data` are the paths of the files that are kept as data sets."""
        self._goal = goal
        self._original = original
        self._data = data
        self._patterns = file_patterns(goal)
        if not self._patterns and not self.files():  # its one script has such a name
            self._patterns = [path for path in original if is_code(path) and _is_named_in(goal.command, path)]

    def files(self) -> list[str]:
        return [path for path in sorted(self._original) if self.refusal(path) is None]

    def is_named(self, path: str) -> bool:
        """Whether the researcher gave its very name."""
        return path in self._patterns

    def parts(self, path: str) -> set[str] | None:
        """The functions, classes and constants that may change, or None for the whole file."""
        naming = [
            pattern.partition("::")[2]
            for pattern, files in zip(self._goal.edit, file_patterns(self._goal), strict=True)
            if matches(path, [files])
        ]
        return set(naming) if naming and all(naming) else None

    def refusal(self, path: str) -> str | None:
        """Says why the file, which may be a new one, cannot be edited."""
        if not is_inside(path):
            return f"{path!r:.100} is hidden, or outside the folder"
        if path in self._data:
            return f"{path} is data"
        if self.is_named(path):
            return None
        if not is_code(path) and not any(_names_the_kind_of(pattern, path) for pattern in self._patterns):
            return f"{path} is no code, and may be data"
        if self._patterns and not matches(path, self._patterns):
            return f"{path} is not among the files that may be edited ({', '.join(self._goal.edit or self._patterns)})"
        if path not in self._original and (hides_a_module(path) or self._hides_an_own_module(path)):
            return f"{path} would take the place of a module that the evaluator may use"
        if _OF_THE_SET_UP.fullmatch(PurePosixPath(path).name) or _is_named_in(self._goal.check or "", path):
            return f"{path} is part of the set-up or the check"
        if self._has_the_name_of_an_evaluator(path):
            return f"{path} is named like the evaluator or the data, and is frozen unless --edit gives its very name"
        if self._scores_another_file(path):
            return f"{path} reports {self._goal.metric}, and is frozen unless --edit gives its very name"
        return None

    def check(self) -> None:
        """Raises InputError for a pattern that allows nothing."""
        files = self.files()
        for pattern, of_files in zip(self._goal.edit, file_patterns(self._goal), strict=True):
            named = [path for path in self._original if matches(path, [of_files])]
            if not named:
                code = [path for path in self._original if is_code(path)]
                raise InputError(
                    f'--edit "{pattern}" names no file of code in the copy; {suggest(of_files, code[:30])}'
                )
            if not set(named) & set(files):
                raise InputError(f'--edit "{pattern}" allows no change, since {self.refusal(named[0])}.')
            if part := pattern.partition("::")[2]:
                modules = [module for path in named if (module := parsed(path, self._original[path]))]
                known = sorted({name for module in modules for each in module.body for name in top_level_names(each)})
                if part not in known:
                    raise InputError(f'{of_files} defines no "{part}" at its top level; {suggest(part, known)}')
        if not files:
            raise InputError(f"{self._goal.name} has no file that may be changed. Name those with --edit.")

    def _has_the_name_of_an_evaluator(self, path: str) -> bool:
        """A word that the researcher's own pattern has, as in scoring/*.py, freezes nothing."""
        spelt = {word for pattern in self._patterns if matches(path, [pattern]) for word in _words(pattern)}
        return is_named_like_an_evaluator(" ".join(word for word in _words(path) if word not in spelt))

    def _scores_another_file(self, path: str) -> bool:
        """Tells whether it reports the metric of a module that may be edited. A script named for training does more."""
        text, metric = self._original.get(path, ""), self._goal.metric.rpartition(".")[2]
        if metric not in text or not _OF_TRAINING.isdisjoint(_words(path)) or not (module := parsed(path, text)):
            return False
        if not any(reporting(module, metric)):
            return False
        imported = {f"{start}{name}.py" for name in imported_modules(module) for start in ("", "src/")} - {path}
        return any(self._may_hold_the_method(other) for other in imported & self._original.keys())

    def _may_hold_the_method(self, path: str) -> bool:
        is_matched = not self._patterns or matches(path, self._patterns)
        return is_matched and not self._has_the_name_of_an_evaluator(path) and _OF_HELPERS.isdisjoint(_words(path))

    def _hides_an_own_module(self, path: str) -> bool:
        return path.endswith("/__init__.py") and f"{path.removesuffix('/__init__.py')}.py" in self._original


def _words(path: str) -> list[str]:
    return re.findall(r"[a-z]+", path.casefold())


def _names_the_kind_of(pattern: str, path: str) -> bool:
    suffix = PurePosixPath(path).suffix
    return bool(suffix) and pattern.endswith(suffix) and matches(path, [pattern])


def _is_named_in(command: str, path: str) -> bool:
    words = [word.removeprefix("./") for word in re.findall(r"[\w./-]+", command)]
    return path in words or path.removesuffix(".py").replace("/", ".") in words
