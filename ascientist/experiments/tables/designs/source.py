"""A table with its plan, and what the researcher declared about it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ascientist.errors import InputError
from ascientist.experiments.tables import trial_columns as columns
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_layouts import PREDICTION, Wanted
from ascientist.lab.protocol import ORIGIN_COLUMN
from ascientist.lab.tables.options import Options
from ascientist.records.plans.plan import ITEM_COLUMN, Plan

PROBABILITY = "probability"


@dataclass(frozen=True)
class Declared:
    """The options of `analyse`."""

    options: Options
    condition: str | None = None
    seed: str | None = None
    id: str | None = None
    test_share: float = 0.0
    drop_unpaired: bool = False

    @property
    def test_ratio(self) -> float:
        """The test rows for each training row."""
        return self.test_share / (1 - self.test_share)

    def check(self, plan: Plan) -> None:
        """Raises InputError for an option that would change nothing with this plan."""
        kind, options = plan.design.kind, self.options
        of_rows, of_conditions = kind == "observations", "a design with conditions"
        resamples = kind == "simulation" or (kind == "prediction" and plan.design.split.by != "time")
        for option, value, applies, to_what in (
            ("--condition", self.condition, not of_rows, of_conditions),
            ("--seed", self.seed, not of_rows, of_conditions),
            ("--id", self.id, kind in ("items", "prediction"), "a design of items or of prediction"),
            ("--test-share", self.test_share, resamples, "trials that split one data set again and again"),
            ("--drop-unpaired", self.drop_unpaired, plan.version > 1 and not of_rows, f"{of_conditions}, in version 2"),
            ("--gaps", options.gaps, of_rows, "a design of observations"),
            ("--text", options.text, of_rows, "a design of observations"),
        ):
            if value and not applies:
                raise InputError(f"{option} is for {to_what}, and does not fit this plan. Leave it out.")

    def wanted(self, plan: Plan) -> Wanted:
        """All the names that the table's header may have."""
        design = plan.design
        keys = [*plan.factors, self.id, design.id, design.cluster, *design.by, design.split.column]
        if design.kind in ("items", "prediction"):
            keys += [ITEM_COLUMN, ORIGIN_COLUMN, PREDICTION, design.answer, design.target]
        metrics_of = {name: list(plan.metrics) for name in plan.conditions}
        return Wanted(metrics_of, self.condition, self.seed, tuple(filter(None, keys)))


@dataclass
class Source:
    table: GivenTable
    plan: Plan
    declared: Declared
    notices: list[str] = field(default_factory=list)
    unread: Collection[str] = ()  # the conditions that were taken out of the plan, since no claim is about them

    def wanted(self, metrics: Collection[str], name: int | None, keys: Sequence[int | None], seedless: bool) -> Wanted:
        """`name` is the column that names the observations, and `keys` are the others that describe them."""
        titles = self.table.cells.names
        return Wanted(
            {name: list(metrics) for name in self.plan.conditions} | {name: [] for name in self.unread},
            self.declared.condition,
            None if name is None else titles[name],
            (*self.plan.factors, *(titles[at] for at in keys if at is not None)),
            seedless,
        )

    def seed_column(self) -> int | None:
        return columns.named_column(self.table, "seed", self.declared.seed)

    def id_column(self, usual: Iterable[str]) -> int | None:
        """The one that --id names, or else the first of the usual ones that the table has."""
        if self.declared.id:
            return columns.named_column(self.table, "id", self.declared.id)
        return next((at for name in usual if (at := self.column(name)) is not None), None)

    def column(self, name: str | None) -> int | None:
        if name is None:
            return None
        found = columns.titles_for(name, self.table.cells.written)
        return columns.column(self.table, name, found, "Remove or rename one.")

    def needed_column(self, name: str, key: str) -> int:
        """The column that a key of the design names."""
        at = self.column(name)
        if at is None:
            raise InputError(f'{columns.no_column(self.table, name)} The design names it under "{key}".')
        return at
