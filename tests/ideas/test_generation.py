import pytest

from ascientist.errors import AscientistError, InputError, LimitReached
from ascientist.ideas.genetic import OPERATORS
from ascientist.records.ideas.idea import Proposal
from tests import scripted
from tests.ideas.samples import FORAGING, REWORDED, UNLIKE, Prolific, change, draft, imported
from tests.samples import configure, make_run

PRICES = "[prices]\n'openai:gpt-5' = {input = 0, output = 100}\n[models]\nmax_output_tokens = 500\n"  # 2 cents a call


def test_a_large_batch_runs_at_once_past_a_failed_call_and_keeps_its_lineage(with_papers, model):
    model.replies = Prolific(failing=[2], seconds=0.05)
    made = with_papers.generate_ideas(100, workers=4)
    assert len(made) == len(with_papers.ideas(all=True)) == 100
    assert 1 < model.replies.most_at_once <= 4
    assert {idea.origin for idea in made} == {"papers: extend", "mutation: extend", "crossover"}
    place = {idea.id: at for at, idea in enumerate(made)}
    for idea in made:
        assert len(idea.parents) == {"p": 0, "m": 1, "c": 2}[idea.origin[0]] and idea.papers
        assert all(place[parent] < place[idea.id] for parent in idea.parents)
    prompts = "".join(map(model.prompt, range(len(model.requests))))
    assert all(f'"{operator}":' in prompts for operator in OPERATORS) and "Ask what the codeblock" in prompts


def test_three_failures_in_a_row_end_a_batch_which_the_same_call_takes_up(with_papers, model):
    model.replies = Prolific(failing=range(3, 99))
    with pytest.raises(AscientistError, match="declined"):
        with_papers.generate_ideas(30, workers=2)
    assert len(with_papers.ideas(all=True)) == 6 and len(model.requests) <= 8
    model.replies = Prolific()
    assert len(with_papers.generate_ideas(30)) == len(with_papers.ideas(all=True)) == 30
    with pytest.raises(InputError, match="No batch"):
        with_papers.generate_ideas(resume=True)


def test_an_interrupted_batch_resumes_with_its_own_guidance(with_papers, model):
    model.say(scripted.ideas(*"abc"), KeyboardInterrupt(), scripted.ideas(*"def"))
    with pytest.raises(KeyboardInterrupt):
        with_papers.generate_ideas(5, guidance="Think small.")
    assert [idea.name for idea in with_papers.generate_ideas(resume=True)] == list("abcde")
    assert "Think small." in model.prompt()


def test_a_budget_holds_calls_that_run_at_once_and_counts_across_resumes(with_papers, model, capsys):
    configure(with_papers, PRICES)
    model.replies = Prolific(seconds=0.02)
    with_papers.generate_ideas(3)
    made = with_papers.generate_ideas(1000, budget_usd=0.2)
    assert len(made) == 24 and "24 of 1,000 ideas are made" in capsys.readouterr().err  # a ninth call might cost 0.05
    assert len(with_papers.generate_ideas(resume=True)) == 24
    assert len(with_papers.generate_ideas(resume=True, budget_usd=0.3)) == 39
    assert with_papers.usage().cost_usd == pytest.approx(0.02 + 0.26)


def test_the_studys_limit_still_binds_and_an_unknown_price_cannot_be_budgeted(with_papers, model, monkeypatch):
    configure(with_papers, PRICES + "[limits]\nstudy_usd = 0.1")
    model.replies = Prolific()
    with pytest.raises(LimitReached, match="study_usd"):
        with_papers.generate_ideas(60, budget_usd=5)
    monkeypatch.setenv("ASCIENTIST_MODEL", "openai:unheard-of")
    with pytest.raises(InputError, match="no known price"):
        with_papers.generate_ideas(3, budget_usd=5)


def finished_run(study, idea, **fields):
    from ascientist.records.plans.plan import Experiment

    store = study._workspace().store
    experiment = store.experiments.add(Experiment(title="t", idea=idea))
    fields = {"status": "completed", "stage": "full", "verdict": "reject"} | fields
    return store.runs.add(make_run(experiment=experiment.id, author="researcher", **fields))


def test_ratings_comments_and_a_negative_finding_steer_the_next_generation(study, model):
    imported(study, [*UNLIKE, *({"hypothesis": f"Filler {n} helps."} for n in range(60))])
    change(study, "idea-1", ratings={"Ann": 5})
    change(study, "idea-2", ratings={"Ann": 1})
    change(study, "idea-4", dismissed=True)
    study.comment("idea-2", "No more pruning.")
    finished_run(study, "idea-3")
    model.replies = Prolific()
    parents = [parent for idea in study.generate_ideas(60, workers=1) for parent in idea.parents]
    assert parents.count("idea-1") > parents.count("idea-3") > 0 and not {"idea-2", "idea-4"} & set(parents)
    assert parents.count("idea-1") > len(parents) / 4
    liked, turned_down = model.prompt(0).split("researcher likes")[1].split("turned down")
    assert "Calibrated forests" in liked and "No more pruning." in turned_down and "Sketching" in turned_down
    assert "It does. Verdict: reject" in turned_down


def test_a_child_is_never_folded_under_an_ancestor(study, model):
    imported(study, [FORAGING])
    model.say({"ideas": [draft("x") | REWORDED]}, {"ideas": [draft("x") | FORAGING]})
    (child,) = study.generate_ideas(1, parents=["idea-1"])
    (grandchild,) = study.generate_ideas(1, parents=[child.id])
    assert (child.duplicate_of, grandchild.duplicate_of, grandchild.parents) == (None, None, [child.id])


def test_in_a_large_library_a_paper_is_read_with_one_on_its_subject(study, model, tmp_path):
    subjects = ["coral reefs", "tax law", "jet engines", "folk songs", "soil fungi", "chess openings"]
    entries = [f"@book{{k, title={{{way} {s}}}, abstract={{On {s}.}}}}" for way in ("Old", "New") for s in subjects]
    (tmp_path / "a.bib").write_text("\n".join([*entries, "@book{k, title={A title alone}}"]))
    titles = {paper.id: paper.title for paper in study.add_papers(tmp_path / "a.bib")}
    model.replies = Prolific()
    pairs = [[titles[id][4:] for id in idea.papers] for idea in study.generate_ideas(9)]
    assert all(first == second for first, second in pairs) and len({first for first, _ in pairs}) == 3


def test_an_ideas_paper_cannot_be_removed(with_papers, model):
    model.say(scripted.ideas("a"))
    (idea,) = with_papers.generate_ideas(1, papers=["paper-3"])
    assert idea.papers == ["paper-3"]
    with pytest.raises(InputError, match="paper-3 is the source of idea-1"):
        with_papers.remove_papers("paper-3")


def gaps(*ideas):
    return {"gaps": [{"gap": "Nobody looked.", "papers": [2], "direction": draft("x") | idea} for idea in ideas]}


def judged(*scores):
    names = ("novelty", "soundness", "potential")
    rows = [{"reason": "Why."} | dict(zip(names, row, strict=True)) for row in scores]
    return {"judgements": [{"idea": number, "scores": row} for number, row in enumerate(rows, 1)]}


def test_five_distinct_directions_are_scored_and_the_best_sound_one_is_developed(with_papers, model):
    model.say(gaps(*UNLIKE, UNLIKE[0]), gaps(*UNLIKE, FORAGING), judged((3, 3, 3)))
    model.say(judged((5, 2, 5), (3, 4, 4), (2, 3, 2), (4, 3, 4), (1, 5, 2)))
    model.say({name: f"The {name}." for name in Proposal.model_fields})
    best, *rest = with_papers.generate_ideas(method="directions")
    assert "are one direction" in model.prompt(1) and "no scores: 2, 3, 4, 5" in model.prompt(3)
    assert [idea.id[-1] for idea in (best, *rest)] == list("24531")
    assert (best.proposal.motivation, best.papers, best.summary) == ("The motivation.", ["paper-2"], "Nobody looked.")
    assert with_papers.idea(best.id) == best and not any(idea.proposal for idea in rest)


def test_only_unscored_ideas_are_scored(study, model):
    imported(study, [{"hypothesis": f"Way {n} helps."} for n in range(12)])
    model.say(*[judged(*[(3, 3, 3)] * 10)] * 2)
    assert len(study.score_ideas()) == 12 and study.score_ideas() == []


def test_a_simpler_idea_is_a_child_that_ranks_as_less_effort(study, model):
    hard = FORAGING | {"parts": [{"name": "Robot fleet", "where": "external", "effort": "major"}]}
    imported(study, [hard])
    model.say(draft("x", parts=[{"name": "Grid", "where": "build", "effort": "minor"}]) | FORAGING)
    simple = study.simplify_idea("idea-1")
    assert (simple.parents, simple.origin, simple.duplicate_of) == (["idea-1"], "simplified", None)
    assert "write or fetch: Robot fleet" in model.prompt()
    assert [(idea.id, idea.effort.points) for idea in study.rank_ideas()] == [("idea-2", 2), ("idea-1", 24)]


def test_follow_ups_start_from_what_a_run_found(study, model):
    idea = study.add_idea("A boost helps.")
    with pytest.raises(InputError, match="no finished run"):
        study.follow_up(finished_run(study, idea.id, status="interrupted").id)
    run = finished_run(study, idea.id, caveats=["Too easy."])
    model.say(scripted.ideas(*"abc"))
    made = study.follow_up(run.experiment, 2)
    assert [(child.parents, child.run) for child in made] == [([idea.id], run.id)] * 2
    assert "Verdict: reject" in model.prompt() and "Noted: Too easy." in model.prompt()
