"""Adding data sets to a study: files, folders, scikit-learn's bundled sets and Hugging Face models."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ascientist.errors import AscientistError, InputError
from ascientist.lab.datasets import name_of
from ascientist.lab.tables.options import Options
from ascientist.records.plans.carried import is_program
from ascientist.records.plans.resources import ENTRY_PATTERN, Dataset
from ascientist.sandbox.base import MountedData, Tell
from ascientist.store.datasets import Datasets, digest_of, files_of, open_to_all, stamp_of
from ascientist.text import MEGABYTE, count, one_line
from ascientist.workflow.context.bundled_data import PREFIX, bundled_name, near_name, write_bundled

MAX_FILES = 200_000
_HUB = re.compile(r"(?:hf:(?://)?|https://huggingface\.co/)([\w.-]+(?:/[\w.-]+)?)(?:(?:@|/tree/)([\w.-]+))?/?")
_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.tiktoken", "*.jinja", "README.md", "LICENSE*"]


def datasets(study: Path) -> list[Dataset]:
    """The study's data sets as they are now. One that was edited in place is read again."""
    store = Datasets(study)
    found = []
    for kept in store.all():
        entry = store.folder / kept.dataset.entry
        if kept.settled and stamp_of(entry) == kept.stamp:
            found.append(kept.dataset)
        elif kept.settled and digest_of(entry) == kept.dataset.digest:  # as when the study was copied
            found.append(store.keep(kept.dataset))
        else:
            found.append(store.keep(_described(entry, kept.dataset.source, _lasting_options(kept.dataset, entry))))
    return found


def shown(study: Path, found: Iterable[Dataset]) -> list[MountedData]:
    folder = Datasets(study).folder
    return [MountedData(item.name, folder / item.entry, item.digest, item.model_dump_json()) for item in found]


def add_data(
    study: Path,
    tell: Tell,
    start_study: Callable[[], object],
    source: str,
    name: str | None,
    options: Options | None = None,
    carried: bool = False,
) -> Dataset:
    """Data that the study has already is read again, with these options over the earlier ones."""
    with _located(source, study, tell) as located:
        added = _copied_in(study, start_study, source, located, name, options or Options())
    return Datasets(study).keep(added.model_copy(update={"carried": True})) if carried else added


def remarks_on_code(study: Path, dataset: Dataset, source: str) -> Iterator[str]:
    entry = Datasets(study).folder / dataset.entry
    if entry.is_dir() and any(is_program(path.name) for path in files_of(entry)):
        folder = shlex.quote(source)
        yield (
            f"{dataset.entry} has code, which no model reads or runs as a data set. For that, use "
            f"`ascientist plan IDEA --repository {folder}` or `ascientist improve {folder}`."
        )


class _Located(NamedTuple):
    path: Path
    files: list[Path]
    label: str  # its name, unless it is given one
    origin: str  # what the record says of its source


@contextmanager
def _located(source: str, study: Path, tell: Tell) -> Iterator[_Located]:
    if bundled := bundled_name(source):
        with tempfile.TemporaryDirectory() as scratch:
            path = write_bundled(bundled, Path(scratch))
            yield _Located(path, [path], path.name, PREFIX + bundled)
    elif hub := _HUB.fullmatch(source.strip()):
        tell(f"Fetching {hub[1]} from Hugging Face")
        path = _download(hub[1], hub[2])
        files = [file for file in sorted(path.rglob("*")) if file.is_file()]  # links into the hub's own cache
        yield _Located(path, files, hub[1].rpartition("/")[2], f"hf:{hub[1]}@{path.name}")
    else:
        path = Path(source).expanduser().absolute()
        label = one_line(path.resolve().name if path.name in ("", "..") else path.name)
        yield _Located(path, _own_files(path, source, study, tell), label, label)


def _copied_in(
    study: Path, start_study: Callable[[], object], source: str, located: _Located, name: str | None, given: Options
) -> Dataset:
    store = Datasets(study)
    path, found, label, origin = located
    entry = store.folder / _entry_name(label, name, path.is_dir())
    start_study()
    earlier = [_lasting_options(kept.dataset, entry) for kept in store.all() if kept.dataset.entry == entry.name]
    options = given.over(earlier[0]) if earlier else given
    if path.resolve() == entry.resolve() and not entry.is_symlink():  # it lies there already
        open_to_all(entry)
        return store.keep(_obeying(given, _described(entry, origin, options), source))
    store.folder.mkdir(exist_ok=True)
    size = sum(file.stat().st_size for file in found)
    if size > shutil.disk_usage(store.folder).free:
        raise InputError(f"{source} has {size // MEGABYTE:,} MB, which the study's disk has no room for. Free some.")
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=store.folder) as scratch:
        copy = Path(scratch, entry.name)
        for file in found:
            (copy / file.relative_to(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy / file.relative_to(path))
        open_to_all(copy)
        dataset = _obeying(given, _described(copy, origin, options), source)
        rivals = [other for other in store.folder.glob("[!.]*") if name_of(other) == dataset.name or other == entry]
        if not rivals:
            copy.rename(entry)
        elif rivals != [entry] or entry.is_symlink() or digest_of(entry) != dataset.digest:
            raise InputError(
                f'The study has other data named "{dataset.name}". Give this one a --name, or delete {rivals[0]} first.'
            )
    return store.keep(dataset)


def _lasting_options(dataset: Dataset, entry: Path) -> Options:
    if dataset.options.skip and digest_of(entry) != dataset.digest:
        return dataset.options.after_an_edit()
    return dataset.options


def _obeying(given: Options, dataset: Dataset, source: str) -> Dataset:
    """Raises InputError for options with which no table can be read. With none, code may yet read the file its way."""
    if given.declared() and not any(part.reading for part in dataset.parts):
        problems = [part.problem for part in dataset.parts if part.problem]
        raise InputError(f"{source}: {problems[0] if problems else 'It has no table, so leave the options out.'}")
    return dataset


def _described(entry: Path, source: str, options: Options) -> Dataset:
    from ascientist.experiments.tables.data_shapes import describe

    paths = list(files_of(entry))
    about, parts = describe(entry, paths, options)
    size = sum(path.stat().st_size for path in paths)
    return Dataset(
        name=name_of(entry),
        entry=entry.name,
        source=source,
        digest=digest_of(entry),
        bytes=size,
        about=about,
        parts=parts,
        options=options,
    )


def _entry_name(label: str, name: str | None, is_folder: bool) -> str:
    label = re.sub(r'[\\:*?"<>|]', "_", label).lstrip(".")
    ending = "" if is_folder else label[len(name_of(Path(label), folder=False)) :]
    entry = label if name is None else name.strip().removesuffix(ending) + ending
    if not re.fullmatch(ENTRY_PATTERN, entry):
        raise InputError(f'"{one_line(name or label)[:80]}" cannot name a data set. Give a short, plain --name.')
    return entry


def _own_files(path: Path, source: str, study: Path, tell: Tell) -> list[Path]:
    if not source.strip() or not (path.is_file() or path.is_dir()):
        near = near_name(source)
        other = f"scikit-learn's data set as {PREFIX}{near}" if near else "a Hugging Face model as hf:ORG/NAME"
        raise InputError(f"{source}: there is no such file or folder. Check the path, or write {other}.")
    if study.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{source} holds the study itself. Name the file or folder that has the data.")
    skipped: list[Path] = []
    found = [path] if path.is_file() else list(islice(_walk(path, path.resolve(), skipped.append), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InputError(f"{source} has over {MAX_FILES:,} files. Pack them into an archive, and add that.")
    if skipped:
        names = ", ".join(str(item.relative_to(path)) for item in skipped[:5])
        tell(f"Left out {count(len(skipped), 'item')}, as hidden or a link out of the folder: {names}")
    if not any(file.stat().st_size for file in found):
        raise InputError(f"{source} is empty. Check the path.")
    return found


def _walk(folder: Path, root: Path, skip: Callable[[Path], None]) -> Iterator[Path]:
    """The folder's files, less hidden ones such as .env and links out of it, which could give a sandbox a secret."""
    for path in sorted(folder.iterdir()):
        hidden = path.name.startswith(".") or path.name == "__MACOSX"
        if not hidden and path.is_file() and path.resolve().is_relative_to(root):
            yield path
        elif not hidden and path.is_dir() and not path.is_symlink():
            yield from _walk(path, root, skip)
        else:
            skip(path)


def _download(repository: str, revision: str | None) -> Path:
    """The model's weights in one format, with its settings and tokenizer, and none of its code."""
    from huggingface_hub import snapshot_download

    try:
        for weights in ("*.safetensors", "*.onnx", "*.bin"):
            patterns = [*_MODEL_FILES, weights]
            folder = Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
            if any(folder.rglob(weights)):
                return folder
    except Exception as error:  # the hub's own, and those of whichever HTTP library it uses
        raise AscientistError(
            f"{repository} could not be fetched from Hugging Face ({one_line(str(error))[:160]}). "
            "Check the name and the network, and set HF_TOKEN for a gated model."
        ) from error
    raise InputError(f"{repository} has no safetensors, ONNX or .bin weights. Download it, and add the folder.")
