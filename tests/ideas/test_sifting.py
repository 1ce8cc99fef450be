import math

import pytest

from ascientist.ideas import duplicates
from tests.ideas.samples import FORAGING, REWORDED, UNLIKE, change, imported
from tests.literature.samples import Services, recorded, use_embedder
from tests.shared_data import shared


def test_a_reworded_idea_folds_and_can_be_taken_out_again(study):
    imported(study, [FORAGING, *UNLIKE])
    assert study.add_idea(**REWORDED).duplicate_of == "idea-1"
    assert (len(study.ideas()), len(study.ideas(all=True))) == (5, 6)
    study.unfold("idea-6")
    assert len(study.ideas()) == 6


@pytest.mark.parametrize(
    ("other", "folds"),
    [
        ("Dropout boosts the test accuracy of small networks on noisy tabular data", True),
        ("On noisy tabular data, dropout improves the test accuracy of small networks.", True),
        ("Mixup improves the test accuracy of small networks on noisy tabular data.", False),
        ("Dropout improves the test accuracy of small networks on noisy image data.", False),
        ("Dropout does not improve the test accuracy of small networks on noisy tabular data.", False),
        ("Dropout lowers the test accuracy of small networks on noisy tabular data.", False),
    ],
)
@pytest.mark.parametrize("by_meaning", [False, True])
def test_one_word_can_make_another_idea(study, monkeypatch, tmp_path, by_meaning, other, folds):
    if by_meaning:
        use_embedder(monkeypatch, tmp_path)
    study.add_idea("Dropout improves the test accuracy of small networks on noisy tabular data.")
    assert bool(study.add_idea(other).duplicate_of) == folds


def test_two_methods_that_are_tried_in_one_setting_are_two_ideas(study):
    def idea(name, method, rival, aside):
        hypothesis = f"With 30% wrong labels and early stopping, tuned {method} gives higher accuracy than {rival}."
        return {"name": name, "hypothesis": hypothesis, "description": aside}

    first = idea(
        "Dropout under wrong labels",
        "dropout",
        "weight decay",
        "Masking hidden units may slow memorisation more than learning, though a ridge penalty could do as much alone.",
    )
    second = idea(
        "Mixup under wrong labels",
        "mixup",
        "soft targets",
        "Blending pairs of inputs reduces memorisation late in training; cheap remedies might leave nothing to add.",
    )
    again = first | {"name": "Wrong labels and dropout", "hypothesis": first["hypothesis"].replace("gives", "yields")}
    assert [study.add_idea(**each).duplicate_of for each in (first, second, again)] == [None, None, "idea-1"]


def test_accents_as_macos_stores_them_make_no_new_idea(study):
    imported(study, [{"name": "Caf\u00e9", "hypothesis": "A caf\u00e9 helps."}])
    imported(study, [{"name": "Cafe\u0301", "hypothesis": "A cafe\u0301 helps."}])
    assert [idea.name for idea in study.ideas(all=True)] == ["Caf\u00e9"]


def test_a_duplicate_of_an_edited_idea_folds_under_its_latest_version(study):
    imported(study, [FORAGING, UNLIKE[0]])
    change(study, "idea-1", replaced_by="idea-2")
    assert study.add_idea(**REWORDED).duplicate_of == "idea-2"


def test_comparisons_grow_in_step_with_the_ideas(study, monkeypatch):
    compared, likeness = [], duplicates.likeness
    monkeypatch.setattr(duplicates, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    ideas = imported(study, [FORAGING | {"hypothesis": f"{FORAGING['hypothesis']} {'again ' * n}"} for n in range(300)])
    assert {idea.duplicate_of for idea in ideas} == {None, "idea-1"} and len(compared) < 300 * 20


def test_a_shortlist_is_good_and_varied(study):
    akin = {"name": "Curiosity for swarms", "hypothesis": "A shared curiosity bonus spreads foraging robots out."}
    imported(study, [*UNLIKE, FORAGING, akin, REWORDED])
    assert len(study.ideas()) == 6
    assert not {"idea-5", "idea-6"} <= {pick.id for pick in study.shortlist(5)}
    change(study, "idea-7", ratings={"Ann": 5})
    change(study, "idea-1", ratings={"Ann": 2})
    change(study, "idea-2", dismissed=True)
    picks = {pick.id: pick for pick in study.shortlist(10)}
    assert next(iter(picks)) == "idea-7" and picks.keys() == {"idea-7", "idea-3", "idea-4", "idea-6"}
    assert picks["idea-6"].merit > picks["idea-3"].merit and "rated well" in picks["idea-6"].reasons[0]


def test_effort_counts_what_this_study_lacks(study):
    needs = [{}, {"codeblocks": ["WordNet"], "resources": ["nltk (for words)", "numpy", "json", "two minutes"]}]
    imported(study, [idea | need for idea, need in zip(UNLIKE, [*needs, {"codeblocks": ["bandits"]}], strict=False)])
    ranked = [(idea.id, idea.effort.points, idea.effort.lacks) for idea in study.rank_ideas()]
    assert ranked == [("idea-3", 0, []), ("idea-2", 3, ["WordNet", "nltk"]), ("idea-1", None, [])]


def test_with_no_service_novelty_is_not_checked_and_the_studys_own_papers_still_show(with_papers):
    idea = with_papers.add_idea("An upper confidence bound lowers the regret of bandits.")
    (checked,) = with_papers.check_novelty(idea.id)
    assert (checked.novelty.status, checked.novelty.reached, len(checked.novelty.unreached)) == ("not checked", [], 5)
    assert checked.novelty.nearest[0].paper == "paper-1" and "regret" in checked.novelty.nearest[0].passage
    assert with_papers.idea(idea.id).novelty == checked.novelty


@pytest.mark.parametrize("by_meaning", [False, True])
def test_novelty_shows_the_nearest_of_the_retrieved_papers(with_papers, monkeypatch, tmp_path, by_meaning):
    if by_meaning:
        use_embedder(monkeypatch, tmp_path)
    services = Services(monkeypatch, tmp_path)
    services.on("arxiv", recorded("arxiv", "=testing"))
    services.on("openalex", recorded("openalex", "PaperQA"))
    idea = with_papers.add_idea("Retrieval lets a language model agent answer questions on the scientific literature.")
    novelty = with_papers.check_novelty(idea.id)[0].novelty
    assert (novelty.status, novelty.reached, len(novelty.unreached)) == ("checked", ["arXiv", "OpenAlex"], 3)
    assert novelty.nearest[0].title.startswith("PaperQA") and "literature" in novelty.nearest[0].passage


def test_the_map_puts_duplicates_together_and_stays_still_as_ideas_come(study):
    ideas = study.import_ideas(shared("ideas") / "codescientist-benchmark-50.json")
    places = study.idea_map()
    twin = study.add_idea(ideas[7].hypothesis, description=ideas[7].description)
    later = study.idea_map()
    assert later.items() > places.items() and math.dist(later[twin.id], later[ideas[7].id]) < 0.12
    assert len(set(places.values())) == 50 and all(0 <= value <= 1 for place in later.values() for value in place)


@pytest.mark.parametrize("size", range(6))
def test_a_map_of_a_few_ideas(study, size):
    for number in range(size):
        study.add_idea("The " * (number + 1))
    assert len(set(study.idea_map().values())) == size
