"""Each step of a method. A step that is stopped resumes from what it has saved."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from ascientist.errors import AscientistError
from ascientist.experiments.building import advisor
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.notebooks.knockouts import knockouts
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.planning.planner import make_plan
from ascientist.literature import concepts
from ascientist.literature.repositories.snippets import CodeIndex, Snippet
from ascientist.literature.search.passages import Match
from ascientist.models.prompts import Prompts
from ascientist.records.base import Location
from ascientist.records.ideas.idea import Comment, Idea, short_name
from ascientist.records.methods.method import FollowUp, Method, StepName
from ascientist.records.plans.plan import Experiment, Plan
from ascientist.records.runs.establishment import fallen_to, verdict_sentence
from ascientist.records.runs.run import Run
from ascientist.store import files
from ascientist.store.folder import CODE_FILE, PLAN_FILE
from ascientist.store.methods import MethodFiles
from ascientist.text import count, one_line
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.manuscripts import write_paper
from ascientist.workflow.findings.run_reports import write_reports
from ascientist.workflow.ideas import refinement, storage
from ascientist.workflow.methods.repositories import Acquisition
from ascientist.workflow.papers.search import Library
from ascientist.workflow.plans import creation
from ascientist.workflow.plans.fitting import fit_a_models_plan
from ascientist.workflow.runs import unattended
from ascientist.workflow.runs.challenge import challenge_unattended
from ascientist.workflow.runs.lifecycle import advance, start_run, waits_for_a_person
from ascientist.workflow.runs.source import read_experiment
from ascientist.workflow.runs.stages import NOTES_FILE
from ascientist.workflow.runs.unattended import Setback

ADVISOR = "advisor"
ROUNDS = 3
PASSAGES = 6
SNIPPETS = 4
PROPOSED = 3
AT_ONCE = 4


class Halted(AscientistError):
    """The method goes no further for now."""

    def __init__(self, run: Run) -> None:
        super().__init__(
            f"{run.id} {run.outcome()}. {run.reason or 'Its code waits to be read, after an edit of its plan.'}"
        )
        self.run = run


class Steps:
    def __init__(self, workspace: Workspace, method: Method, follow_ups: int, rewrite: bool) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._method = method
        self._follow_ups = follow_ups
        self._tell = workspace.progress.step
        self._rewrite = rewrite

    def take(self, step: StepName) -> None:
        work: Callable[[], None] = getattr(self, f"_{step}")
        work()

    def _repositories(self) -> None:
        acquisition = Acquisition(self._workspace, self._method)
        self._method.repositories = acquisition.repositories()
        self._method.notes["repositories"] = acquisition.notes

    def _idea(self) -> None:
        method = self._method
        if method.given_idea:
            method.idea = method.given_idea
        elif method.instruction:
            first = re.split(r"(?<=[.:])\s", one_line(method.instruction))[0][:400]
            rest = "" if first == method.instruction else method.instruction
            # A task's name may give its method away.
            name = "The proposed model" if method.withheld else short_name(method.title)
            idea = Idea(name=name, hypothesis=first, description=rest, papers=method.references)
            method.idea = storage.keep(self._store, idea.model_copy(update={"origin": "added", "selected": True})).id
        else:
            guidance = "\n".join(["Propose a new method, to be built and tested.", *method.said("idea")])
            best, *others = refinement.explore(self._workspace, guidance, method.papers[: refinement.MAX_PAPERS])
            method.idea = best.id
            self._note("idea", f"The best scored of five directions. The others: {', '.join(i.id for i in others)}.")

    def _concepts(self) -> None:
        method = self._method
        agent = self._workspace.agent("planner")
        said = method.said("idea", "concepts")
        titles = [self._store.papers.get(id).title for id in method.papers]
        self._tell("Splitting the idea into concepts")
        atoms = concepts.decompose(agent, self._the_idea(), titles, said)
        chosen = [each for each in method.repositories if each.chosen]
        commits = {each.name: each.commit for each in chosen}
        library = Library(self._workspace)
        search_lock = threading.Lock()
        code = CodeIndex({each.name: self._workspace.folder / each.folder for each in chosen})

        def search(words: str) -> tuple[list[Match], list[Snippet]]:
            with search_lock:
                matches = library.index.search(words, library.embedder, self._workspace.progress.tick)
                passages = [each for each in matches if each.paper in method.papers]
                return passages[:PASSAGES], code.search(words, SNIPPETS)

        self._tell(f"Looking for {count(len(atoms), 'concept')} in the papers and the code")
        with closing(code), ThreadPoolExecutor(AT_ONCE) as pool:
            method.concepts = list(pool.map(lambda atom: concepts.profile(agent, atom, search, commits, said), atoms))

    def _plan(self) -> None:
        method = self._method
        idea = self._the_idea()
        if not method.development:
            self._tell("Writing the development plan")
            method.development = advisor.develop(
                self._workspace.agent("planner"), method, idea, self._workspace.resources()
            )
            self._save()
        method.experiment = self._experiment(idea, None, method.said("plan"))

    def _pilot(self) -> None:
        method = self._method
        assert method.experiment
        if not method.run:
            every = runs_of(self._store, method.experiment)
            known = [run for run in every if run.status != "failed" and run.stage != "full"]
            run = known[-1] if known else self._new_run(method.experiment)
            method.run = run.id
            self._save()
        while True:
            run = self._store.runs.get(method.run)
            if run.stage != "full":
                wishes = [each for each in method.comments if each.step == "pilot"]
                self._hint(run, [Comment(author=each.author, text=each.text, time=each.time) for each in wishes])
                run = self._advance(run, "pilot")
            if method.advice and method.advice[-1].iteration == run.iterations:
                break  # the builder has read the findings, and keeps its code
            self._tell(f"The advisor checks iteration {run.iterations} against each concept")
            advice = advisor.advise(self._workspace.agent("planner", run.id), method, self._the_idea(), run)
            method.advice.append(advice)
            room = len(method.advice) < ROUNDS and run.iterations < run.iterations_allowed
            if advice.faults and room and run.built and run.stage != "full":
                self._hint(run, [Comment(author=ADVISOR, text=f"{c.concept}: {c.finding}") for c in advice.faults])
            self._save()
        if faults := method.advice[-1].faults:
            self._note("pilot", f"The advisor still finds fault with: {', '.join(c.concept for c in faults)}.")

    def _full(self) -> None:
        """A challenge that fails leaves the finding confirmed and not established, and the method goes on."""
        run = self._the_run()
        if run.blocked and run.stage != "full":
            self._note("full", f"Not run, since the pilot is blocked. `ascientist run {run.id} --stage full` runs it.")
            return
        problem = challenge_unattended(self._workspace, self._advance(run, "full"))
        run = self._the_run()
        if fallen_to(run):
            redo = (
                f"`ascientist method run {self._method.id} --redo plan` plans it again, with that comparison in view."
            )
            self._note("full", f"{verdict_sentence(run)} {redo}")
        elif problem:
            self._method.notes["full"] = [problem]

    def _ablations(self) -> None:
        method = self._method
        run = self._the_run()
        if run.passed != "full":
            self._note("ablations", "None were run, since the full stage has no result.")
            return
        if not method.follow_ups:
            guidance = "\n".join(method.said("full", "ablations"))
            proposed = refinement.follow_up(self._workspace, run.id, max(PROPOSED, self._follow_ups), guidance)
            if fallen_to(run):
                self._note("ablations", "No knock-outs were run: the finding fell, so there is no gain to explain.")
            elif made := knockouts(run):
                plan, cells = made
                texts = {PLAN_FILE: plan_text(plan), CODE_FILE: format_cells(cells)}
                experiment = creation.keep(self._store, Experiment(title=plan.title), texts)
                method.follow_ups.append(FollowUp(title=experiment.title, experiment=experiment.id))
            method.follow_ups += [FollowUp(title=idea.name, idea=idea.id) for idea in proposed]
            self._save()
        proposals = [each for each in method.follow_ups if each.idea][: self._follow_ups]
        ablations = [each for each in method.follow_ups if not each.idea]
        for each in ablations + proposals:
            setback = self._run_follow_up(each, run)
            each.problem = setback.message if setback else ""
            self._save()

    def _judge(self) -> None:
        """The judges rate the code against the idea, so they are not told of a rival to which the finding fell."""
        method = self._method
        run = self._the_run()
        idea = self._the_idea()
        agent = self._workspace.agent("planner")
        self._tell("The judges score the code")
        with ThreadPoolExecutor(AT_ONCE) as pool:
            seats = range(len(advisor.JUDGES))
            method.scores = list(pool.map(lambda seat: advisor.judge(agent, method, idea, run, seat), seats))
        self._note("judge", f"Correctness: {method.correctness:g} of 5, in the opinion of {agent.provider.label}.")

    def _paper(self) -> None:
        self._save()
        guidance = "\n".join(self._method.said("full", "paper"))
        path = write_paper(self._workspace, [self._method.id], "pdf", guidance, self._rewrite)
        self._method.paper = self._store.relative(path)

    def _advance(self, run: Run, stage: str) -> Run:
        """Takes the run to this stage, and raises Halted unless it completes.

        One that failed is tried again, since a person asked to resume.
        """
        if run.status == "failed":
            run = advance(self._workspace, run.id, "full" if run.stage == "full" else "pilot")
            if run.status != "completed":
                raise Halted(run)
        run, setback = unattended.advance_unattended(self._workspace, run.id, stage)
        if setback:
            raise AscientistError(setback.message)
        if run.status != "completed" or (stage == "full" and waits_for_a_person(self._workspace, run)):
            raise Halted(run)
        return run

    def _new_run(self, experiment: str) -> Run:
        return start_run(self._workspace, read_experiment(self._workspace, experiment), "pilot")

    def _run_follow_up(self, follow_up: FollowUp, parent: Run) -> Setback | None:
        if not follow_up.experiment:
            idea = self._store.ideas.get(follow_up.idea or "")
            planned = unattended.attempt(lambda: self._experiment(idea, parent, self._method.said("ablations")))
            if isinstance(planned, Setback):
                return planned
            follow_up.experiment = planned
            self._save()
        known = runs_of(self._store, follow_up.experiment)
        run = known[-1] if known else unattended.new_run(self._workspace, follow_up.experiment)
        if isinstance(run, Setback):
            return run
        run, setback = unattended.advance_unattended(self._workspace, run.id, "pilot")
        if not follow_up.idea and run.passed and run.author != parent.author:  # the code is not the researcher's
            with self._store.runs.editing(run.id) as run:
                run.author, run.deviations = parent.author, parent.deviations
            write_reports(self._store, run)
        if not setback and run.status != "cancelled":
            run, setback = unattended.advance_unattended(self._workspace, run.id, "full")
        if run.status == "cancelled":
            raise Halted(run)
        if follow_up.idea and not follow_up.challenge_problem:  # the knock-outs have the code that was challenged
            follow_up.challenge_problem = challenge_unattended(self._workspace, run)
        return setback

    def _experiment(self, idea: Idea, parent: Run | None, said: Sequence[str]) -> str:
        """Plans an experiment for the idea, and returns its id.

        The planner and the builder are both given the concepts, and the rivals to which the method has fallen. A
        follow-up is also given the code that it starts from.
        """
        method = self._method
        prompts = Prompts(self._workspace.folder)
        tried = [each.id for each in self._store.experiments.all() if each.idea == method.idea]
        runs = [parent] if parent else [run for id in tried for run in runs_of(self._store, id)]
        rivals = [rival for run in runs for rival in fallen_to(run)]
        values = {"method": method, "parent": parent, "said": said, "rivals": rivals}
        brief = prompts.render("method_for_planner", **values)
        shown = idea.model_copy(update={"description": f"{idea.description}\n\n{brief}".strip()})
        self._tell(f"Planning the experiment for {idea.id}")
        earlier = sum(experiment.idea == idea.id for experiment in self._store.experiments.all())
        papers = [self._store.papers.get(id) for id in idea.papers]
        agent = self._workspace.agent("planner")
        plan = make_plan(agent, shown, papers, self._workspace.resources(), earlier + 1, self._fit)
        if parent is None:
            for concept in method.concepts:
                if concept.without and concept.name not in plan.conditions:
                    plan.mechanisms.setdefault(concept.name, f"{concept.definition} Without it: {concept.without}")
        experiment = creation.keep(
            self._store, Experiment(title=plan.title, idea=idea.id), {PLAN_FILE: plan_text(plan)}
        )
        notes = prompts.render("method_for_builder", **values)
        files.write(self._store.experiment_folder(experiment.id) / NOTES_FILE, notes + "\n")
        return experiment.id

    def _fit(self, plan: Plan) -> list[tuple[Location, str]]:
        if not plan.conditions:
            return [(("design",), "A method is tested by running it, so choose a design that has conditions.")]
        return fit_a_models_plan(self._workspace, plan)

    def _hint(self, run: Run, hints: Sequence[Comment]) -> None:
        with self._store.runs.editing(run.id) as stored:
            stored.hints += [hint for hint in hints if stored.built and hint not in stored.hints]

    def _the_idea(self) -> Idea:
        return self._store.ideas.get(self._method.idea or "")

    def _the_run(self) -> Run:
        return self._store.runs.get(self._method.run or "")

    def _note(self, step: StepName, text: str) -> None:
        self._method.notes[step] = [text]
        self._workspace.progress.notice(text)

    def _save(self) -> None:
        MethodFiles(self._store).save(self._method)
