"""A plan's design: what one observation is, and how the host splits the data."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from ascientist.records.base import Location, Text
from ascientist.records.plans.written import Written

DesignKind = Literal["simulation", "prediction", "items", "observations"]
# YAML reads a column called 2020 as a number.
Column = Annotated[Text, BeforeValidator(lambda name: str(name) if type(name) is int else name)]

KEYS_OF_KIND: dict[str, tuple[str, ...]] = {
    "simulation": ("fixed",),
    "prediction": ("data", "target", "features", "split", "sealed", "files"),
    "items": ("data", "id", "answer", "cluster", "by", "repeats", "files"),
    "observations": ("data", "cluster", "sealed", "derive", "explored"),
}
_WRITTEN_WHERE_SET = ("derive", "explored")  # a stored notebook has its design without them


class Split(Written):
    by: Literal["random", "group", "time"] = Field(
        default="random",
        description="`random`; `group`, which keeps each group on one side; or `time`, which forecasts.",
    )
    column: Column | None = Field(default=None, description="The column of groups or times.")
    horizon: int = Field(default=1, ge=1, description="How many periods a forecast looks ahead.")

    @model_validator(mode="before")
    @classmethod
    def _a_word_is_its_way(cls, values: Any) -> Any:
        return {"by": values} if isinstance(values, str) else values


class Files(Written):
    """A column of paths. The sandbox gets its files under names that tell nothing."""

    column: Column = Field(description="The column of paths.")
    data: Text | None = Field(default=None, description="The data set with the files, if not the table's own.")


class Design(Written):
    """Its kind says which keys it has. The others stay empty, and are not written out."""

    kind: DesignKind = Field(default="simulation", description="One of the four above.")
    data: Text | list[Text] = Field(
        default_factory=list,
        description="A data set's name, or `name/file.csv` in a folder. In a prediction, a list makes the factor "
        "`dataset`.",
    )
    target: Column | None = Field(default=None, description="The column to predict. Rows without it are left out.")
    features: list[Column] | None = Field(
        default=None, description="The columns to predict from; by default all but the split's."
    )
    split: Split = Field(default_factory=Split, description="How rows are divided for training and testing.")
    sealed: float = Field(
        default=0.3,
        ge=0,
        le=0.9,
        description="The share of rows kept for the full stage, up to 0.9. With 0 it uses all rows.",
    )
    id: Column | None = Field(default=None, description="The column that names each item; by default its row number.")
    answer: Column | None = Field(
        default=None,
        description="The column of right answers, which conditions cannot see. Of a list any one will do, and of a "
        "worked answer only what follows `####` or stands in `\\boxed{}`. A reply can state its answer in those ways, "
        "or after `Answer:` or `the answer is`. The scores match it so:\n"
        "  - `exact_match`: the whole reply, apart from case, punctuation and articles.\n"
        "  - `f1`: the overlap of the whole reply's words with the answer's, as in SQuAD.\n"
        "  - `number_match`: the number that the reply states, or else its last one. `mae` and `mse` read that too.\n"
        "  - `choice_match`: the choice that the reply names. An answer that is a number counts from 0, so 1 is B.\n"
        "  - `accuracy`: by the answer's form, a yes or no, a number, a capital letter's choice, or else the text "
        "that the reply is or states.",
    )
    cluster: Column | None = Field(default=None, description="The column that groups rows which are not independent.")
    by: list[Column] = Field(default_factory=list, description="Columns to break the results down by.")
    repeats: int = Field(default=1, ge=1, le=1000, description="How often each item runs. Its mean counts once.")
    files: Files | None = Field(
        default=None, description="Gives the code a column's files under names that reveal nothing."
    )
    fixed: list[Text] = Field(
        default_factory=list, description="Data sets that belong to the simulated world, such as a word list."
    )
    derive: dict[Column, Text] = Field(
        default_factory=dict,
        description='New columns, each with a formula on its own row, as in `{smokes: smoker == "yes"}`. True is 1, '
        "a gap stays a gap, and a name with spaces goes in backticks.\n"
        "  - `only(x, condition)` is x where the condition holds, and a gap elsewhere.\n"
        "  - `missing(x)` is 1 where x is a gap, and 0 elsewhere.\n"
        "  - `groups(x)` numbers the values of x for a `cluster`, and gives each gap a number of its own.\n"
        "  - `groups()` gives rows that are copies of each other the same number.\n"
        "  - `year`, `month`, `weekday` (Monday is 0) and `days` (since 1970) take a date whose year comes first.",
    )
    explored: bool = Field(
        default=False, description="Whether a finding must also stand in other reasonable analyses to be established."
    )

    @model_validator(mode="before")
    @classmethod
    def _has_the_keys_of_its_kind(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        kind = str(values.get("kind") or "simulation")
        own = ("kind", *KEYS_OF_KIND.get(kind, cls.model_fields))
        for key, value in values.items():
            if key in cls.model_fields and key not in own and value is not None:
                raise ValueError(f'"{key}" does not belong here; a design of the kind {kind} has {", ".join(own)}')
        return {**values, "by": [values["by"]]} if isinstance(values.get("by"), str) else values

    @model_serializer(mode="wrap")
    def _only_the_keys_of_its_kind(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        own = [key for key in KEYS_OF_KIND[self.kind] if key not in _WRITTEN_WHERE_SET or getattr(self, key)]
        return {key: value for key, value in write(self).items() if key in ("kind", *own)}

    @property
    def owned(self) -> bool:
        """Whether the host holds the data."""
        return self.kind != "simulation"

    @property
    def tables(self) -> list[str]:
        """Each table as the plan names it: a data set, or `name/file` for one of several in a folder."""
        return [self.data] if isinstance(self.data, str) else self.data

    @property
    def datasets(self) -> list[str]:
        """The names of the data sets that the host holds."""
        named = [*self.tables, *([self.files.data] if self.files and self.files.data else [])]
        return list(dict.fromkeys(name.partition("/")[0] for name in named))

    def contradictions(self) -> Iterator[tuple[Location, str]]:
        if self.owned and not self.tables:
            yield (), f'a design of the kind {self.kind} needs "data": the name of a data set of the study.'
        if len(set(self.tables)) < len(self.tables):
            yield ("data",), "a data set is named twice; name each once."
        if self.kind != "prediction" and len(self.tables) > 1:
            yield ("data",), f"a design of the kind {self.kind} takes one data set; put all its rows in one table."
        if self.kind == "prediction":
            yield from self._contradictions_of_a_prediction()
        if self.answer and self.answer in (self.id, self.cluster, *self.by):
            yield ("answer",), f'"{self.answer}" is the answer, which no condition may see; name another column.'

    def _contradictions_of_a_prediction(self) -> Iterator[tuple[Location, str]]:
        split = self.split
        if not self.target:
            yield (), 'a prediction needs "target": the column to predict.'
        elif self.target in (self.features or ()):
            yield ("features",), f'the target "{self.target}" is among the features; take it out.'
        elif self.target == split.column:
            yield ("split",), f'the split is by the target "{self.target}"; name the column of groups or times.'
        if split.by != "random" and not split.column:
            yield ("split",), f'a split by {split.by} needs "column": the one that holds each row\'s {split.by}.'
        if split.by == "random" and split.column:
            yield ("split",), 'a random split has no column; write "by: group" or "by: time", or leave it out.'
        if split.by != "time" and split.horizon != 1:
            yield ("split", "horizon"), 'only a split with "by: time" has a horizon.'
