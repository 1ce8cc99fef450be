"""How quickly the workbench answers with 10,000 ideas, timed in Chromium against real JupyterLab.

    python -m benchmarks.workbench [IDEAS-FILE]

The ideas of the file are repeated up to that number. With no file they are made up, of about 3,000 characters each.
"""

import random
import shutil
import statistics
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from ascientist import Study
from ascientist.records.ideas.idea import Idea
from tests import jupyterlab

IDEAS, ROUNDS = 10_000, 3
QUERIES = ("graph", "agent memory", '"knowledge graph" -cooking', "e", "zzzz", "idea-5000", "random baseline")
WORDS = "graph agent memory knowledge cooking baseline random reward policy score noise model episode task".split()  # noqa: SIM905

# Each resolves with the milliseconds up to the frame that shows the result.
UNTIL = """const until = async (start, shown) => {
    while (!shown()) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
};"""
OPEN = f"""async () => {{ {UNTIL}
    const start = performance.now();
    jupyterapp.commands.execute("notebook:run-cell");
    return until(start, () => document.querySelector(".as-window .as-title"));
}}"""
FILTER = f"""async (query) => {{ {UNTIL}
    const box = document.querySelector("input[type=search]"), start = performance.now();
    box.value = query;
    box.dispatchEvent(new Event("input"));
    return until(start, () => document.querySelector("[aria-busy=false] .as-window"));
}}"""
KEYS = f"""async ([keys, words]) => {{ {UNTIL}
    const list = document.querySelector("[role=listbox]"), start = performance.now();
    for (const key of keys) list.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
    return until(start, () => (document.querySelector(".as-bulk")?.textContent ?? "nothing").startsWith(words));
}}"""
IMPORTS = "from ascientist import Study; from ascientist.ui import Workbench"
IN_BULK = {"tick all": ["a", "10,000 ticked"], "dismiss all": ["x", "Dismissed 10,000"], "undo that": ["u", "nothing"]}


def made_up(random_words: random.Random) -> Idea:
    def text(length: int) -> str:
        return " ".join(random_words.choices(WORDS, k=length))

    lists = {key: [text(6) for _ in range(4)] for key in ("baselines", "resources")}
    return Idea(name=text(3), hypothesis=text(25), description=text(240), metric=text(40), pilot=text(60), **lists)


def fill(study: Study, samples: list[Idea]) -> None:
    store = study._workspace().store
    with store.database.transaction():
        for idea in islice(cycle(samples), IDEAS):
            store.ideas.add(idea.model_copy(update={"duplicate_of": None, "dismissed": False}))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study, words = Study(Path(scratch, "study"), quiet=True).init(), random.Random(0)
        source = Study(Path(scratch, "source"), quiet=True)
        fill(study, source.import_ideas(sys.argv[1]) if sys.argv[1:] else [made_up(words) for _ in range(1000)])
        times: dict[str, list[float]] = {"first rows, with imports": [], "first rows": [], "a filter": []}
        with jupyterlab.lab(study.folder) as address, jupyterlab.browser(shutil.which("chromium")) as browser:
            page = jupyterlab.open_workbench(browser, address)
            for _ in range(ROUNDS):
                for name, imported in (("first rows, with imports", "pass"), ("first rows", IMPORTS)):
                    jupyterlab.restart_kernel(page)  # so that no idea is in memory
                    jupyterlab.command(page, "notebook:clear-all-cell-outputs")
                    jupyterlab.execute(page, imported)
                    times[name].append(page.evaluate(OPEN))
                page.get_by_label("Search the ideas").click()
                times["a filter"] += [page.evaluate(FILTER, query) for query in QUERIES]
                page.evaluate(FILTER, "")
                for name, keys in IN_BULK.items():
                    times.setdefault(name, []).append(page.evaluate(KEYS, keys))
        print(f"{IDEAS:,} ideas, {(study.folder / 'study.db').stat().st_size / 1e6:.0f} MB")
        for name, values in times.items():
            print(f"{name}: median {statistics.median(values):.0f} ms, slowest {max(values):.0f} ms")


if __name__ == "__main__":
    main()
