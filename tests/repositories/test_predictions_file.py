import pandas as pd
import pytest

from ascientist.lab.arms import ExperimentError
from ascientist.lab.commands.predictions_file import read_predictions

TEST = pd.DataFrame({"key": [30, 10, 20], "town": ["c", "a", "b"]})
NUMBERS, BINARY, PETS = [], [0, 1], ["cat", "dog"]
VALUES = [[1.5], [2.0], [3.5]]
CHANCES = [[0.25, 0.75], [1.0, 0.0], [0.5, 0.5]]
ROWS_OF_CHANCES = "0.25,0.75 1.0,0.0 0.5,0.5"


@pytest.fixture
def read(tmp_path):
    def read(lines, classes):
        """A space stands for the end of a line, and ~ for a space."""
        path = tmp_path / "predictions.csv"
        path.write_text(lines.replace(" ", "\n").replace("~", " ") + "\n", "utf-8")
        found = read_predictions(path, TEST, "y", classes)
        if isinstance(found, pd.DataFrame):
            found = found[classes].to_numpy()
        return found if isinstance(found, list) else found.tolist()

    return read


@pytest.mark.parametrize(
    ("lines", "classes", "expected"),
    [
        ("1.5 2.0 3.5", NUMBERS, VALUES),
        ("prediction 1.5 2.0 3.5", NUMBERS, VALUES),
        ("prediction, 1.5, 2.0, 3.5,", NUMBERS, VALUES),
        ("anything 1.5 2.0 3.5", NUMBERS, VALUES),
        ("0 1.5 2.0 3.5", NUMBERS, VALUES),
        ("0.0 2.0 3.5", NUMBERS, [[0], [2], [3.5]]),
        ("0 2 3.5", NUMBERS, [[0], [2], [3.5]]),
        ("1 2.5 3.5", NUMBERS, [[1], [2.5], [3.5]]),
        (",0 0,1.5 1,2.0 2,3.5", NUMBERS, VALUES),
        ('"","x" "1",1.5 "2",2 "3",3.5', NUMBERS, VALUES),
        (",y 9,1.5 10,2.0 14,3.5", NUMBERS, VALUES),
        (",y 30,1.5 10,2.0 20,3.5", NUMBERS, VALUES),
        (",y c,1.5 a,2.0 b,3.5", NUMBERS, VALUES),
        ("key,prediction,rank 30.0,1.5,2 10.0,2.0,1 20.0,3.5,0", NUMBERS, VALUES),
        ("key 10 20 30", NUMBERS, [[10], [20], [30]]),
        ("1 0 1", BINARY, [1, 0, 1]),
        ("0 0 0", BINARY, [0, 0, 0]),
        ("prediction 0 1 0", BINARY, [0, 1, 0]),
        (",0 0,0 1,1 2,0", BINARY, [0, 1, 0]),
        ("0 1 2 1", [1, 2], [1, 2, 1]),
        ("dog cat dog", PETS, ["dog", "cat", "dog"]),
        ("0 dog cat dog", PETS, ["dog", "cat", "dog"]),
        ("1 0.75 0.0 0.5", BINARY, [[0.75], [0], [0.5]]),
        ("dog 0.75 0.0 0.5", PETS, [[0.75], [0], [0.5]]),
        (ROWS_OF_CHANCES, BINARY, CHANCES),
        ("0.0,1.0 1.0,0.0 0.5,0.5", BINARY, [[0, 1], *CHANCES[1:]]),
        (f"0,1 {ROWS_OF_CHANCES}", BINARY, CHANCES),
        (f"0,1 {ROWS_OF_CHANCES}", PETS, CHANCES),
        (f"p_cat,p_dog {ROWS_OF_CHANCES}", PETS, CHANCES),
        (f"dog,~cat {ROWS_OF_CHANCES}", PETS, [row[::-1] for row in CHANCES]),
        (f"1,0 {ROWS_OF_CHANCES}", BINARY, [row[::-1] for row in CHANCES]),
        ("0,1,2 1,0,0 0,1,0 0,0,1", [0, 1, 2], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    ],
)
def test_each_row_gets_its_prediction(read, lines, classes, expected):
    assert read(lines, classes) == expected


@pytest.mark.parametrize(
    ("lines", "classes", "words"),
    [
        ("1.5 2.0 3.5 4.5", NUMBERS, "4 predictions for the 3 rows.*'1.5', reads as a prediction"),
        ("NA 2.0 3.5 4.5", NUMBERS, "4 predictions"),
        ("dog cat dog cat", PETS, "4 predictions"),
        ("1 0 1 0", BINARY, "4 predictions"),
        (f"0.5,0.5 {ROWS_OF_CHANCES}", BINARY, "4 predictions"),
        ("0 1.5 2.0", NUMBERS, "2 predictions for the 3 rows.*'0', reads as a header"),
        ("prediction 1.5 2.0", NUMBERS, "2 predictions"),
        ("0,1 0.25,0.75 0.5,0.5", BINARY, "2 predictions"),
        ("1.5 2.0", NUMBERS, "2 lines for the 3 rows"),
    ],
)
def test_a_line_too_many_or_too_few_shifts_no_row(read, lines, classes, words):
    with pytest.raises(ExperimentError, match=words):
        read(lines, classes)


def test_an_index_is_no_prediction(read):
    with pytest.raises(ExperimentError, match="has an index alone"):
        read("id 0 1 2", NUMBERS)


@pytest.mark.parametrize(
    ("lines", "classes", "words"),
    [
        (",0 2,3.5 0,1.5 1,2.0", NUMBERS, r"its index has '0' after '2', in row 2.*sort_index\(\)"),
        (",prediction 2,3.5 0,1.5 1,2.0", NUMBERS, "its index"),
        (",y 0,3.5 1,1.5 0,2.0", NUMBERS, "its index"),
        ("index,y 2,3.5 0,1.5 1,2.0", NUMBERS, 'its column "index"'),
        (",cat,dog 2,1,0 0,0,1 1,1,0", PETS, "its index"),
        (",y 10,2.0 20,3.5 30,1.5", NUMBERS, "its index has '10' in row 1, where {test} has '30'"),
        ("town,prediction a,2.0 b,3.5 c,1.5", NUMBERS, 'its column "town"'),
        (f"p_dog,p_cat {ROWS_OF_CHANCES}", PETS, "classes in another order"),
        (f"Dog,Cat {ROWS_OF_CHANCES}", PETS, "classes in another order"),
        ("cat 0.25 1.0 0.5", PETS, "a single probability is that of 'dog'"),
    ],
)
def test_rows_or_classes_in_another_order_are_refused(read, lines, classes, words):
    with pytest.raises(ExperimentError, match=words):
        read(lines, classes)


def test_a_first_line_that_could_be_either_is_settled_by_the_number_of_lines(read):
    """A file of labels with no header starts with 0 half of the time, and has always been read."""
    assert list(read("0 1 0", BINARY)) == [0, 1, 0]
    assert list(read("0 1 0 1", BINARY)) == [1, 0, 1]
