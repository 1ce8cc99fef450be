"""Running many ideas, and their outcomes."""

from collections.abc import Sequence

from ascientist.records.display import Listing
from ascientist.records.runs.outcome import Outcome
from ascientist.records.runs.run import Batch
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, Scheduler, as_path


class Batches(Base):
    def batch(
        self,
        ideas: Sequence[str] | None = None,
        *,
        repeats: int = 1,
        stage: str = "pilot",
        comments: bool = True,
        table: AnyPath | None = None,
        scheduler: Scheduler = None,
    ) -> Batch:
        """Plans and runs these ideas, or the selected ones, until each has `repeats` runs. Called again, it goes on.

        Without `comments`, neither the planner nor the builder sees the researcher's. `table` names a CSV or TSV file
        for `outcomes`. An idea that gets no run is in the batch's `problems`, and the others go on.
        """
        from ascientist.workflow.discovery.batches import run_batch
        from ascientist.workflow.discovery.outcomes import check_table

        path = None if table is None else as_path(table)
        if path:
            check_table(path)
        with self._workspace().on(scheduler) as workspace:
            batch = run_batch(workspace, several(ideas), repeats, stage, comments, path)
        if table is not None:
            self.outcomes(table)
        return batch

    def outcomes(self, path: AnyPath | None = None) -> list[Outcome]:
        """Lists a row for each run of an idea, and for each infeasible idea. `path` names a CSV or TSV file for them.

        A row has `idea`, `name`, `with_comments`, `experiment`, `run`, `status`, `stage`, `verdict`, `confirmed`,
        `blocked`, `iterations` (versions of the code), `code_lines`, `minutes`, `builder_output_tokens` (for writing
        and repairing the code), `input_tokens`, `output_tokens`, `cost_usd`, `reason` and `established`.
        """
        from ascientist.workflow.discovery import outcomes

        rows = outcomes.outcomes(self._workspace().store)
        if path is not None:
            outcomes.write_table(as_path(path), rows)
        return Listing(rows)
