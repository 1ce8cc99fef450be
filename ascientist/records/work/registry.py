"""The registry of operations: what each method of `Study` does to the world. Jobs, widgets and tools read it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OperationKind:
    label: str  # while it is under way; the ids that it works on may follow
    views: tuple[str, ...] = ("runs",)  # the workbench's views that show it
    spends: bool = False  # it may call a model
    executes: bool = False  # it runs code in a sandbox, and so queues apart from the rest
    needs_person: bool = False  # it is a researcher's own judgement or approval, and so no tool to offer an agent
    long: bool = False  # it is recorded, and can be listed, cancelled and resumed, also in the foreground
    question: bool = False  # it changes nothing, and a view shows its result
    tool: bool = False  # a coding agent is offered it, as the function of that name in agents/tools.py


_PAPERS, _IDEAS, _PLANS, _FINDINGS = ("papers",), ("ideas",), ("plans",), ("findings",)
_METHODS, _SEARCHES, _WORKBENCH = ("methods",), ("searches",), ("workbench",)

REGISTRY: dict[str, OperationKind] = {
    # Setting up
    "init": OperationKind("Starting the study"),
    "classroom": OperationKind("Setting up the tour", _PAPERS),
    "lessons": OperationKind("Copying the lessons"),
    "install_skill": OperationKind("Writing the skill"),
    "doctor": OperationKind("Checking the set-up", _WORKBENCH, spends=True, question=True),
    "demo": OperationKind("Running the demo", spends=True, executes=True, long=True),
    # Papers
    "add_papers": OperationKind("Adding papers", _PAPERS, long=True),
    "index_papers": OperationKind("Indexing the papers", _PAPERS, long=True),
    "remove_papers": OperationKind("Removing", _PAPERS),
    "find_papers": OperationKind("Asking the scholarly services", _PAPERS, question=True),
    "search_papers": OperationKind("Searching the papers", _PAPERS, question=True),
    "papers": OperationKind("Listing the papers", _PAPERS),
    "paper": OperationKind("Reading", _PAPERS),
    # Ideas
    "generate_ideas": OperationKind("Generating ideas", _IDEAS, spends=True, long=True),
    "revise_idea": OperationKind("Revising", _IDEAS, spends=True, long=True),
    "simplify_idea": OperationKind("Simplifying", _IDEAS, spends=True, long=True),
    "develop_idea": OperationKind("Developing", _IDEAS, spends=True, long=True),
    "score_ideas": OperationKind("Scoring ideas", _IDEAS, spends=True, long=True),
    "follow_up": OperationKind("Drawing follow-ups from", ("ideas", "findings"), spends=True, long=True),
    "check_novelty": OperationKind("Checking the novelty of", _IDEAS, long=True),
    "shortlist": OperationKind("Making a shortlist", _IDEAS, question=True),
    "rank_ideas": OperationKind("Ranking by effort", _IDEAS, question=True),
    "idea_map": OperationKind("Laying out the map", _IDEAS, question=True),
    "import_ideas": OperationKind("Importing ideas", _IDEAS),
    "export_ideas": OperationKind("Exporting ideas", _IDEAS),
    "add_idea": OperationKind("Adding an idea", _IDEAS),
    "edit_idea": OperationKind("Editing", _IDEAS),
    "unfold": OperationKind("Marking as no duplicate", _IDEAS),
    "comment": OperationKind("Commenting on", _IDEAS),
    "select": OperationKind("Selecting", _IDEAS),
    "dismiss": OperationKind("Dismissing", _IDEAS),
    "rate": OperationKind("Rating", _IDEAS, needs_person=True),
    "ideas": OperationKind("Listing the ideas", _IDEAS),
    "idea": OperationKind("Reading", _IDEAS),
    # Plans, and what they can use
    "plan": OperationKind("Planning", ("ideas", "plans"), spends=True, long=True),
    "add_experiment": OperationKind("Adding an experiment", _PLANS, tool=True),
    "outline_plan": OperationKind("Outlining a plan", _PLANS),
    "outline_code": OperationKind("Outlining the code of", _PLANS),
    "try_out": OperationKind("Trying a notebook's cells", _PLANS, spends=True),
    "open_rows": OperationKind("Reading the open rows", _PLANS, tool=True),
    "scratch_notebook": OperationKind("Opening the code of", _PLANS),
    "save_notebook": OperationKind("Saving the code of", _PLANS),
    "propose_experiment": OperationKind("Reading a notebook", _PLANS, spends=True, long=True),
    "read_plan": OperationKind("Reading the plan of", _PLANS),
    "check_plan": OperationKind("Checking a plan", _PLANS),
    "save_plan": OperationKind("Saving the plan of", _PLANS),
    "estimate": OperationKind("Estimating the cost of", _PLANS),
    "experiments": OperationKind("Listing the experiments", _PLANS),
    "add_data": OperationKind("Adding data", _WORKBENCH, long=True, tool=True),
    "data": OperationKind("Listing the data", _WORKBENCH),
    "approve_packages": OperationKind("Installing packages", needs_person=True, long=True),
    "packages": OperationKind("Listing the packages"),
    "check_codeblocks": OperationKind("Checking codeblocks", executes=True, long=True),
    "import_codeblocks": OperationKind("Importing codeblocks"),
    "promote_codeblock": OperationKind("Making a codeblock from"),
    "codeblocks": OperationKind("Listing the codeblocks"),
    # Runs
    "run": OperationKind("Running", spends=True, executes=True, long=True, tool=True),
    "batch": OperationKind("Running a batch of ideas", ("ideas", "runs"), spends=True, executes=True, long=True),
    "discover": OperationKind("Discovering", spends=True, executes=True, long=True),
    "resume": OperationKind("Resuming", spends=True, executes=True),
    "cancel": OperationKind("Cancelling", tool=True),
    "approve": OperationKind("Approving", needs_person=True),
    "hint": OperationKind("Leaving a hint for"),
    "status": OperationKind("Listing the runs", tool=True),
    "operations": OperationKind("Listing the operations"),
    "outcomes": OperationKind("Listing the outcomes"),
    "curves": OperationKind("Reading the curves of"),
    "usage": OperationKind("Adding up the spending"),
    "calls": OperationKind("Listing the model calls"),
    # Findings
    "report": OperationKind("Writing the report of", ("runs", "findings")),
    "meta": OperationKind("Comparing the runs of", _FINDINGS),
    "findings": OperationKind("Listing the findings", _FINDINGS),
    "analyse": OperationKind("Analysing a table", _FINDINGS),
    "trials": OperationKind("Reading the trials of", _FINDINGS),
    "view": OperationKind("Opening the trials of", _FINDINGS),
    "compare": OperationKind("Comparing", _FINDINGS),
    "comment_on_finding": OperationKind("Commenting on", _FINDINGS),
    "ask": OperationKind("Asking a question of", _FINDINGS, spends=True, executes=True, long=True),
    "opinion": OperationKind("Having a model read", _FINDINGS, spends=True, long=True),
    "challenge": OperationKind("Challenging", _FINDINGS, spends=True, executes=True, long=True, tool=True),
    "answer": OperationKind("Answering a question on", _FINDINGS, needs_person=True),
    "rate_finding": OperationKind("Rating", _FINDINGS, needs_person=True),
    "veto": OperationKind("Vetoing", _FINDINGS, needs_person=True),
    "export": OperationKind("Exporting", _FINDINGS),
    "verify": OperationKind("Verifying a bundle", _FINDINGS, spends=True, executes=True, tool=True),
    "write_paper": OperationKind("Writing the paper of", _METHODS, spends=True, long=True),
    "review": OperationKind("Reviewing", _METHODS, spends=True, long=True),
    # Searches for improvements
    "improve": OperationKind("Improving", _SEARCHES, spends=True, executes=True, long=True, tool=True),
    "propose": OperationKind("Racing a change", _SEARCHES, executes=True, long=True, tool=True),
    "finish": OperationKind("Confirming the result", _SEARCHES, executes=True, long=True, tool=True),
    "comment_on_search": OperationKind("Commenting on", _SEARCHES),
    "searches": OperationKind("Listing the searches", _SEARCHES),
    # Tables
    "explore": OperationKind("Exploring", ("tables", "ideas"), spends=True, executes=True, long=True, tool=True),
    # Methods
    "new_method": OperationKind("Starting a method", _METHODS),
    "run_method": OperationKind("Working on", _METHODS, spends=True, executes=True, long=True),
    "bench": OperationKind("Running a benchmark task", _METHODS, spends=True, executes=True, long=True),
    "make_task": OperationKind("Making a benchmark task", _METHODS, spends=True, long=True),
    "comment_on_method": OperationKind("Commenting on", _METHODS),
    "methods": OperationKind("Listing the methods", _METHODS),
    "method": OperationKind("Reading", _METHODS),
}
