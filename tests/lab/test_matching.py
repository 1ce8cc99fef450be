import numpy as np
import pytest

from ascientist.lab.designs.matching import answer_fault, score_item
from ascientist.lab.designs.scores import ITEM_SCORES

WORKED = "She makes 9 * 2 = $<<9*2=18>>18 every day.\n#### 18"


@pytest.mark.parametrize("name", ["accuracy", "number_match"])
@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("So the answer is $18.00.", WORKED, 1),
        ("She sells 9 eggs, for 18 dollars", WORKED, 1),
        ("18 eggs less 9 leaves 9", WORKED, 0),
        ("The answer is 18 dollars, for 9 eggs.", WORKED, 1),
        ("The answer is 16 + 2 = 18", WORKED, 1),
        ("The answer is 18 * 2 = 36", WORKED, 0),
        ("Answer: 16 eggs are laid.\nShe makes 18.", WORKED, 1),
        ("#### 1. Eggs\nShe makes **$18**.", WORKED, 1),
        ("#### 18\n\nQuestion: Tom has 3 cats.", WORKED, 1),
        (r"It is $\boxed{1{,}234}$ after 3 days", "... #### 1,234", 1),
        ("a loss of -$5", -5, 1),
        ("10-5", -5, 0),
        (r"\frac{3}{4}", ".75", 1),
        (0.1 + 0.2, "0.3", 1),
        (1e-7, 0.0000001, 1),
        ("12345678901234567891", "12345678901234567890", 0),
        ("1/0", 1, 0),
        ("9" * 5000, 9, 0),
        ("7", np.array([6, 7]), 1),
        ("I do not know", 0, 0),
    ],
)
def test_a_number_is_read_from_a_whole_reply(name, reply, answer, expected):
    assert score_item(name, reply, answer) == expected


@pytest.mark.parametrize("name", ["accuracy", "choice_match"])
@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("b", "B"),
        ("(B) Paris", "B"),
        ("**B.** Paris\nIt is the capital.", "B"),
        ("A. Rome is wrong.\nB. Paris is right.\nSo the answer is B because of that.", "B"),
        ("The answer is A because it is.", "A"),
        ("Answer: A cat has four legs, so I choose (C).", "C"),
        ("The correct answer is option (d)", "D"),
        ("A. no\nB. yes\n\nB", "B"),
        (r"So \boxed{\text{C}}", "C"),
        ("A. Rome\nB. Paris", None),
        ("The answer is A or B", None),
        ("A cat", None),
        ("", None),
    ],
)
def test_a_reply_names_at_most_one_choice(name, reply, letter):
    assert [each for each in "ABCD" if score_item(name, reply, each)] == ([letter] if letter else [])


def test_a_choices_number_counts_from_zero():
    assert [score_item("choice_match", reply, 1) for reply in ("B", 1, "A", 0)] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("jane austen.", "Jane Austen", 1),
        ("She wrote it in 1815.\nThe answer is **Jane Austen**.", ["J. Austen", "Jane Austen"], 1),
        ("Not Jane Austen", "Jane Austen", 0),
        ("Beatles", {"text": ["The Beatles"], "answer_start": [3]}, 1),
        ("Apollo 12 or 11", "Apollo 11", 0),
        (r"\boxed{x + 1}", "x+1", 1),
        ("x-1", "x+1", 0),
        ("Yes, it is.", True, 1),
        (False, "no", 1),
        ("It has none.\nAnswer: No", False, 1),
        ("No one knows", False, 0),
        ("Yes", False, 0),
    ],
)
def test_accuracy_goes_by_the_form_of_the_answer(reply, answer, expected):
    assert score_item("accuracy", reply, answer) == expected


def test_exact_match_and_f1_are_squads():
    assert score_item("exact_match", "the  Cat!", "A cat") == 1
    assert score_item("f1", "Austen", ["Dickens", "Jane Austen"]) == pytest.approx(2 / 3)


@pytest.mark.parametrize(("reply", "answer"), [("", "A"), ("15", 1.5), ("5", -5), (">", "<")])
def test_exact_match_keeps_the_signs_that_are_the_answer(reply, answer):
    assert score_item("exact_match", reply, answer) == 0


def test_errors_are_of_the_replys_number():
    assert score_item("mae", "About 15.", WORKED) == 3
    assert score_item("mse", 15, 18.0) == 9


@pytest.mark.parametrize("name", ITEM_SCORES)
@pytest.mark.parametrize("prediction", [None, "", {"a": 1}, [1], float("nan")])
def test_an_unusable_prediction_is_wrong_or_has_no_error(name, prediction):
    if ITEM_SCORES[name].reads == "text":
        assert score_item(name, prediction, 1) == 0
    else:
        with pytest.raises(ValueError, match="needs a number"):
            score_item(name, prediction, 1)


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("accuracy", float("nan"), "is empty"),
        ("accuracy", "working #### ", "is empty"),
        ("f1", [], "is empty"),
        ("f1", {"a": 1}, "is not text"),
        ("number_match", "Paris", "needs one number"),
        ("mae", "3 or 4", "needs one number"),
        ("choice_match", "Paris", "letter"),
    ],
)
def test_an_answer_that_cannot_be_scored_says_why(name, answer, words):
    assert words in answer_fault(name, answer)
