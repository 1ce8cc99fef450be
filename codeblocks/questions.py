"""Questions with known answers: the prompt for an item of the researcher's set, and generated sums with their scoring.

Use when: prompts or models are compared on questions with known answers.
Not when: answers are long free text; see `judge`.
Also called: HotpotQA API Example

A fixed set takes the design `items`: the harness gives one question as `trial.item`, and scores the reply. `of` reads
an item in the layouts of HotpotQA, GSM8K, ARC and MMLU. No public set is included: the researcher adds the file.

>>> from codeblocks import questions
>>> item = {"question": "Which is a fruit?", "choices": ["leek", "plum"]}  # trial.item
>>> print(questions.of(item).prompt())  # return {"prediction": trial.ask(questions.of(trial.item).prompt())}
Which is a fruit?
A. leek
B. plum

`arithmetic` is fresh in each trial, so it suits a simulation, which scores itself with the harness's matchers.

>>> import numpy as np
>>> item = questions.arithmetic(5, np.random.default_rng(0))[0]  # trial.rng
>>> questions.number_match(f"Step 1 gives 3. So it is {item.answers[0]}.", item)  # trial.ask(item.prompt())
1.0
>>> item = questions.Question("Who wrote Emma?", ("Jane Austen",))
>>> questions.exact_match("jane austen.", item), round(questions.f1("Austen", item), 2)
(1.0, 0.67)
"""

import json
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascientist.lab.designs import matching
from codeblocks._files import kind_of, read_table, text_of

_LETTERS = string.ascii_uppercase


@dataclass(frozen=True)
class Question:
    """`answers` holds each accepted answer; with `choices`, the right choice's text."""

    text: str
    answers: tuple[str, ...]
    context: str = ""
    choices: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    def prompt(self) -> str:
        """The context, the question and the lettered choices."""
        labels = self.labels or _LETTERS
        lettered = [f"{letter}. {choice}" for letter, choice in zip(labels, self.choices, strict=False)]
        return "\n".join(filter(None, [self.context, self.text, *lettered]))


def of(item: Mapping[str, Any], question: str = "question") -> Question:
    """The question in `trial.item`, with no answers. `question` names the field, in any case."""
    fields = {str(name).lower(): value for name, value in item.items()}
    if fields.get(question.lower()) in (None, ""):
        raise ValueError(f"The item lacks {question!r}. Its fields are: {', '.join(map(str, item))}.")
    labels, choices = _choices(fields)
    return Question(str(fields[question.lower()]).strip(), (), _context(fields), choices, labels)


def load(path: str | Path, question: str = "question", answer: str = "answer") -> list[Question]:
    """A file that is not the design's own, such as one of worked examples: JSON, JSON Lines, a table or SQuAD's layout.
    `question` and `answer` name the fields, in any case. Raises ValueError for a record that lacks one."""
    path = Path(path)
    if kind_of(path) in (".json", ".jsonl", ".ndjson"):
        text = text_of(path)
        try:
            records = json.loads(text)
        except ValueError:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
        records = records.get("data", [records]) if isinstance(records, dict) else records
    else:
        records = [row for row in read_table(path, as_text=True).to_dict("records") if any(map(str, row.values()))]
    if records and "paragraphs" in records[0]:
        parts = [part for article in records for part in article["paragraphs"]]
        records = [{**item, "context": part["context"]} for part in parts for item in part["qas"]]
    if not records:
        raise ValueError(f"{path.name} holds no questions.")
    return [_question(row, question, answer, f"{path.name}, record {n}") for n, row in enumerate(records, 1)]


def _question(record: dict[str, Any], question: str, answer: str, where: str) -> Question:
    fields = {name.lower(): value for name, value in record.items()}
    given = next((fields[key] for key in (answer.lower(), "answers", "answerkey") if key in fields), None)
    if not fields.get(question.lower()) or given is None or (isinstance(given, str) and not given.strip()):
        raise ValueError(f"{where} lacks {question!r} or {answer!r}. Its fields are: {', '.join(record)}.")
    labels, choices = _choices(fields)
    if choices and (isinstance(given, int) or given in labels):
        given = choices[given if isinstance(given, int) else labels.index(given)]
    given = given["text"] if isinstance(given, dict) else given
    listed = given if isinstance(given, list | np.ndarray) else [given]
    answers = [str(each["text"] if isinstance(each, dict) else each).rpartition("####")[2].strip() for each in listed]
    text = str(fields[question.lower()]).strip()
    return Question(text, tuple(dict.fromkeys(answers)) or ("",), _context(fields), choices)


def _choices(fields: Mapping[str, Any]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The labels and the texts."""
    choices = () if fields.get("choices") is None else fields["choices"]
    if isinstance(choices, dict):
        return tuple(choices["label"]), tuple(map(str, choices["text"]))
    return tuple(_LETTERS[: len(choices)]), tuple(map(str, choices))


def _context(fields: Mapping[str, Any]) -> str:
    context = fields.get("context")
    if isinstance(context, dict) and {"title", "sentences"} <= context.keys():  # HotpotQA on Hugging Face
        context = list(zip(context["title"], context["sentences"], strict=True))
    if isinstance(context, list):
        return "\n".join(f"{title}: {''.join(sentences)}" for title, sentences in context)
    return str(context or "")


def sample(items: Sequence[Question], count: int, rng: np.random.Generator) -> list[Question]:
    """Without repeats. Never for the questions that are scored: trials would share them, so use the design `items`."""
    return [items[index] for index in rng.choice(len(items), count, replace=False)]


def arithmetic(count: int, rng: np.random.Generator, terms: int = 3, largest: int = 99) -> list[Question]:
    """Sums and differences of `terms` whole numbers."""
    rows = (
        rng.integers(1, largest + 1, (count, terms))
        * np.c_[np.ones(count, int), rng.choice([-1, 1], (count, terms - 1))]
    )
    sums = [" ".join(f"{'-' if term < 0 else '+'} {abs(term)}" for term in row)[2:] for row in rows]
    return [Question(f"What is {text}?", (str(row.sum()),)) for text, row in zip(sums, rows, strict=True)]


def exact_match(reply: str, item: Question) -> float:
    """As SQuAD scores it: without case, punctuation and articles."""
    return matching.exact_match(reply, item.answers)


def f1(reply: str, item: Question) -> float:
    """SQuAD's overlap of words with the closest answer."""
    return matching.f1(reply, item.answers)


def number_match(reply: str, item: Question) -> float:
    """1 if the number that the reply states as its answer, or else its last number, is the answer."""
    return matching.number_match(reply, item.answers)


def choice_match(reply: str, item: Question) -> float:
    """1 if the reply gives the right choice's letter, or is its text."""
    letter = matching.choice_in(reply)
    if letter and _LETTERS.index(letter) < len(item.choices):
        return float(item.choices[_LETTERS.index(letter)] in item.answers)
    return exact_match(reply, item)
