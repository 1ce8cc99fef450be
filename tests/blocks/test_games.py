import multiprocessing
import random

import numpy as np
import pytest

from codeblocks import episodes
from tests.blocks.needing import block

GAMES = {"textworld": ("cookingworld",), "science": ("find-plant",), "discovery": ("Proteomics", "Easy")}


def played(name, seed, steps=5):
    game, rng = block(name).Game(*GAMES[name], seed), np.random.default_rng(0)
    while len(game.history) < steps and not game.done:
        game.step(rng.choice([action for action in game.actions if not action.startswith("focus")]))
    return game


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_the_seed_decides_the_game_and_nonsense_only_costs_a_step(name):
    state = random.getstate()
    other, first, again = played(name, 5, 1), played(name, 2**31 - 2), played(name, 2**31 - 2)
    assert first.history == again.history and first.history[0] != other.history[0]
    assert random.getstate() == state and first.task and first.actions == sorted(first.actions)
    step = again.step("dance wildly")
    assert (step.valid, step.reward, again.done) == (False, 0, False)


def test_forked_trials_play_their_own_games_on_one_server():
    expected = [played("textworld", seed, 40).history for seed in range(3)]
    open_game = played("textworld", 9)

    def play(seed):
        assert played("textworld", seed, 40).history == expected[seed]

    forks = [multiprocessing.get_context("fork").Process(target=play, args=[seed]) for seed in range(3)]
    for fork in forks:
        fork.start()
    for fork in forks:
        fork.join(60)
    assert [fork.exitcode for fork in forks] == [0, 0, 0] and open_game.step("look around").valid


def test_the_facts_of_a_room_name_all_that_can_be_taken_and_every_way_out():
    textworld = block("textworld")
    for seed in range(12):
        game = textworld.Game("cookingworld", seed, numLocations=11, numIngredients=4, includeDoors=seed % 2)
        for action in game.solution():
            facts = textworld.facts(game.look)
            takeable = {each.removeprefix("take ") for each in game.actions if each.startswith("take ")}
            assert takeable <= {thing for thing, relation, _ in facts if relation == "in"}, game.look
            ways = {relation for _, relation, _ in facts} - {"in"}
            assert ways >= {each[5:] for each in game.actions if each.startswith("move ") and not seed % 2}
            game.step(action)
            if action.startswith("move ") and not seed % 2:
                assert (action[5:], textworld.room(game.look)) in [fact[1:] for fact in facts]
        assert game.success


def test_a_tour_sees_every_room_and_ingredient_and_leaves_the_game_to_be_played():
    textworld = block("textworld")
    for seed in range(6):
        game = textworld.Game("cookingworld", seed, numLocations=2 * seed + 1, numIngredients=3, includeDoors=seed % 2)
        seen, recipe, opening = textworld.tour(game), textworld.read_recipe(game), len(game.history)
        things = {thing for facts in seen.values() for thing, _, _ in facts}
        assert (len(seen), textworld.room(game.look), game.score) == (2 * seed + 1, "kitchen", 0)
        assert len(recipe.ingredients) == 3 and {*recipe.ingredients, "knife"} <= things
        prepared = [each for each in game.solution() if each.split()[0] in ("slice", "dice", "chop", "cook")]
        assert sorted(item for _, item in recipe.preparations) == sorted(
            each.split(" ", 1)[1].split(" in ")[0] for each in prepared
        )
        assert len(episodes.play(game, lambda _: "look around", max_steps=2).history) == opening + 2


def test_a_finished_or_replaced_game_refuses_a_step():
    game = block("textworld").Game("coin", 1, numLocations=1)
    episodes.play(game, lambda _: "take coin", max_steps=9)
    assert (game.success, len(game.history)) == (True, 1)
    with pytest.raises(RuntimeError, match="is over"):
        game.step("look around")
    old, _ = played("science", 1, 0), played("science", 2, 0)
    with pytest.raises(RuntimeError, match="replaced"):
        old.step("look around")


def test_knowledge_is_scored_by_the_scenarios_own_questions():
    asked = []
    score = played("discovery", 1, 0).knowledge_score(lambda prompt, **_: asked.append(prompt) or "Yes", "My notes.")
    assert score == 1 and "My notes." in asked[0] and "animaplant" in asked[0]
