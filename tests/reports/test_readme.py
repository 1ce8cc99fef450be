"""A bundle's README says what the run found, and what a reviewer must install."""

import re

from markdown_it import MarkdownIt

from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.answer import answer
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.run import codeblock_files
from ascientist.workflow.bundles.readme import readme


def test_it_gives_the_answer_the_flags_and_the_checks_before_the_instructions(finished):
    (run,) = finished.status()
    run.opinion_flags = [Flag(check="model_opinion", severity="warn", message="See <img src=x>.")]
    page = MarkdownIt().enable("table").render(readme(run).partition("## Install")[0])
    assert answer(run.plan, run.finding, run.stage) in re.sub("</?strong>", "", page)
    assert "<td>challenged</td>\n<td>not done</td>" in page and "See &lt;img src=x&gt;." in page


def test_it_names_the_programs_and_how_to_give_each_data_set(finished):
    (run,) = finished.status()
    assert "graphviz" not in readme(run) and "--data" not in readme(run)
    files = codeblock_files({"draw": '"""Draws.\n\nPrograms: graphviz\n"""'})
    run.versions[-1] = run.versions[-1].model_copy(update={"files": files})
    sources = ["sklearn:wine", "hf:org/name@abc", "visits.csv", "hf:a/b; echo"]
    run.data = [Dataset(name="a", entry="a.csv", source=source, digest="", bytes=1, about="") for source in sources]
    assert "sudo apt install graphviz fonts-dejavu-core\n" in readme(run)
    assert re.findall("`--data (.*)`", readme(run)) == ["sklearn:wine", "hf:org/name@abc", "PATH", "PATH"]
