"""Refuses a change that touches the evaluator, the data or the seeding. It stops shortcuts, and not deceit."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from ascientist.experiments.improving.guarding import data_code, scoring_code, seeding_code, syntax
from ascientist.experiments.improving.guarding.editable import Editable, is_named_like_an_evaluator
from ascientist.experiments.improving.versions import Texts, changed_paths
from ascientist.lab.edits import BadEdit
from ascientist.records.improving.search import Goal
from ascientist.records.plans.carried import is_code
from ascientist.text import joined, one_line

_SEEDING_LINE = re.compile(r"(\b|_)(seeds?|srand\w*|random_state|mt19937\w*)\b", re.IGNORECASE)
_DATA_SETTING = re.compile(
    r'^\s*"?((test|eval|holdout)_(size|share|frac\w*|ratio|file|path|rows)|n_(test|eval)\w*)"?\s*[:=]', re.IGNORECASE
)


class Guard:
    def __init__(self, goal: Goal, original: Texts, data: Collection[str]) -> None:
        """`data` are the paths of the files that are kept as data sets."""
        self.editable = Editable(goal, original, data)
        self._goal = goal
        self._original = original
        self._data = [*data, *(path for path in original if not is_code(path) and self.editable.refusal(path))]

    def refusal_of_paths(self, paths: Iterable[str]) -> str | None:
        refusals = filter(None, map(self.editable.refusal, paths))
        return next((f"It touches what is frozen: {refusal}." for refusal in refusals), None)

    def refusal(self, before: Texts, after: Texts) -> str | None:
        """Raises BadEdit where the change leaves a file that is no Python."""
        paths = changed_paths(before, after)
        if refusal := self.refusal_of_paths(paths):
            return refusal
        faults = (fault for path in paths for fault in self._faults(path, before.get(path, ""), after.get(path, "")))
        return next(faults, None)

    def files_that_report(self) -> list[str]:
        """The files that may be edited anywhere, and in which the metric is reported."""
        whole = [path for path in self.editable.files() if self.editable.parts(path) is None]
        return [path for path in whole if self._reports(path)]

    def doubt(self, texts: Texts) -> str:
        """Says where this version may have made the task easier. Nothing can tell that from a better method."""
        changed = changed_paths(self._original, texts)
        reporting = self.files_that_report()
        frozen = [path for path in self._original if self.editable.refusal(path) and self._is_the_evaluator(path)]
        facts = [f"edits {path}, which also reports {self._goal.metric}" for path in changed if path in reporting]
        for path in (path for path in changed if path not in reporting):
            before, after = (_settings(path, each.get(path, "")) for each in (self._original, texts))
            names = {name for name in before if before[name] != after.get(name)}
            for reader in (*frozen, *reporting):
                words = set(re.findall(r"\w+", self._original[reader]))
                if names & words and (not syntax.is_python(path) or PurePosixPath(path).stem in words):
                    facts.append(f"changes {joined(sorted(names & words))}, which {reader} reads")
                    break
        if not facts:
            return ""
        return f"The result {joined(facts)}. Check that this improves the method, and does not make the task easier."

    def _reports(self, path: str) -> bool:
        if module := syntax.parsed(path, self._original[path]):
            return any(scoring_code.reporting(module, self._goal.metric))
        return bool(self._reporting_lines(self._original[path]))

    def _is_the_evaluator(self, path: str) -> bool:
        """A frozen module may also be a helper that any code can use."""
        return is_named_like_an_evaluator(path) or self._reports(path)

    def _faults(self, path: str, before: str, after: str) -> Iterator[str]:
        if found := _differing(
            _lines(self._original.get(path, ""), _DATA_SETTING), _lines(after, _DATA_SETTING), only_lost=True
        ):
            yield _touches("the data", path, found)
        old = syntax.parsed(path, before)
        if old is None:
            if found := _differing(self._reporting_lines(before), self._reporting_lines(after)):
                yield _touches("the evaluator", path, found)
            if found := _differing(_lines(before, _SEEDING_LINE), _lines(after, _SEEDING_LINE)):
                yield _touches("the seeding", path, found)
            return
        try:
            new = syntax.parse(path, after)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise BadEdit(
                f"{path} would be no valid Python: {one_line(str(error)).replace('<unknown>, ', '')}"
            ) from None
        # What an earlier change has added, such as a split of the training rows, a later one may take out again.
        first = syntax.parsed(path, self._original.get(path, "")) or old
        yield from self._faults_of_parts(path, first, new)
        yield from self._faults_of_the_evaluator(path, first, new)
        yield from _faults_of_the_seeding(path, first, old, new)
        yield from self._faults_of_the_data(path, first, new)

    def _faults_of_parts(self, path: str, old: ast.Module, new: ast.Module) -> Iterator[str]:
        """Beside the named parts, a change may add imports, and definitions under new names."""
        if (parts := self.editable.parts(path)) is None:
            return
        taken = {name for statement in old.body for name in syntax.top_level_names(statement)}
        taken |= {node.id for node in ast.walk(old) if isinstance(node, ast.Name)} - parts

        def frozen(module: ast.Module) -> Iterator[str]:
            for statement in module.body:
                names = syntax.top_level_names(statement)
                is_free = names and all(name in parts or name not in taken for name in names)
                if not is_free and not isinstance(statement, ast.Import | ast.ImportFrom):
                    yield ast.unparse(statement)

        if found := _differing(frozen(old), frozen(new)):
            yield f"It touches what is frozen: of {path} only {', '.join(sorted(parts))} may change, and not {found}."

    def _faults_of_the_evaluator(self, path: str, old: ast.Module, new: ast.Module) -> Iterator[str]:
        design = self._goal.design
        is_scored_by_the_host = design is not None and design.owned
        if not is_scored_by_the_host and (found := _differing(self._scoring(path, old), self._scoring(path, new))):
            yield _touches("the evaluator", path, found)
        if found := _differing(scoring_code.reaching_out(new), scoring_code.reaching_out(old), only_lost=True):
            yield f"It could change what the evaluator does: in {path} it adds {found}."
        added = set(syntax.imported_modules(new)) - set(syntax.imported_modules(old))
        folder = PurePosixPath(path).parent
        for module in sorted(added) if not is_scored_by_the_host else ():
            for other in (f"{module}.py", f"src/{module}.py", f"{(folder / module).as_posix()}.py"):
                if other in self._original and self.editable.refusal(other) and self._is_the_evaluator(other):
                    yield f"It could reach the test data: in {path} it imports {other}, which is frozen."

    def _scoring(self, path: str, module: ast.Module) -> Iterator[str]:
        reporting = list(scoring_code.reporting(module, self._goal.metric))
        yield from reporting
        if reporting:
            yield from scoring_code.using_the_answers(module)
        if reporting or not self.editable.is_named(path):
            yield from scoring_code.scorers(module, self._goal.metric)

    def _faults_of_the_data(self, path: str, old: ast.Module, new: ast.Module) -> Iterator[str]:
        if found := _differing(data_code.data_calls(old), data_code.data_calls(new), only_lost=True):
            yield _touches("the data", path, found)
        if any(scoring_code.reporting(old, self._goal.metric)):  # elsewhere a split is of the training rows
            was, now = ([*data_code.dividing(each), *data_code.making_the_target(each, old)] for each in (old, new))
            if found := _differing(was, now):
                yield _touches("the data", path, found)
            was, now = (list(data_code.fits_on_test_rows(each, old)) for each in (old, new))
            if found := _differing(now, was, only_lost=True):
                yield f"It learns from the test data: {found} in {path}."
        names = {PurePosixPath(each).name for each in self._data if "." in each}
        added = set(syntax.texts_in(new)) - set(syntax.texts_in(old))
        for text in sorted(added):
            if text.rpartition("/")[2] in names:
                yield f"It could reach the test data: in {path} it names the file {one_line(text)!r:.100}."

    def _reporting_lines(self, text: str) -> list[str]:
        return _lines(text, re.compile(rf"""["']{re.escape(self._goal.metric)}\\?["']"""))


def _faults_of_the_seeding(path: str, first: ast.Module, old: ast.Module, new: ast.Module) -> Iterator[str]:
    """A new estimator or generator may get a seed. One that had a seed may not get another."""
    if found := _differing(seeding_code.fixed_seeding(first, first), seeding_code.fixed_seeding(new, first)):
        yield _touches("the seeding", path, found)
    at_first, before, after = (Counter(seeding_code.seeds_given(module)) for module in (first, old, new))
    is_swapped = bool(at_first & (before - after)) and bool(after.keys() - before.keys())
    if is_swapped or (before != after and seeding_code.without_seeding(old) == seeding_code.without_seeding(new)):
        yield _touches("the seeding", path, _quoted(next(iter((after - before) or (before - after)))))


def _settings(path: str, text: str) -> dict[str, str]:
    """The constants of a module, or the keys of a file of settings, each with its lines."""
    if module := syntax.parsed(path, text):
        return syntax.constants(module)
    settings: defaultdict[str, str] = defaultdict(str)
    for name, value in re.findall(r"""(\w+)["']?[ \t]*[:=][ \t]*(\[[^\]\n]*\]|[^,{}\n]*)""", text):
        settings[name] += value
    return settings


def _differing(old: Iterable[str], new: Iterable[str], only_lost: bool = False) -> str | None:
    """Quotes the first part that only one side has."""
    before, after = Counter(old), Counter(new)
    differing = before - after if only_lost else (before - after) or (after - before)
    return next(map(_quoted, differing), None)


def _quoted(code: str) -> str:
    first_line = code.partition("\n")[0]
    return f"`{one_line(first_line)[:120]}`"


def _lines(text: str, pattern: re.Pattern[str]) -> list[str]:
    lines = [line.strip() for line in text.splitlines()]
    return [line for line in lines if pattern.search(line) and not line.startswith(("#", "//"))]


def _touches(what: str, path: str, found: str) -> str:
    return f"It touches {what}, which is frozen: {found} in {path}."
