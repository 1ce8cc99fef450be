from ascientist.ideas.topics import topics
from ascientist.records.ideas.idea import Idea

CORNERS = {"Bandits explore": (0.1, 0.1), "Graphs remember": (0.9, 0.1), "Dropout regularises": (0.5, 0.9)}


def spread(subjects):
    pairs = [(subject, place) for subject, place in subjects for _ in range(6)]
    ideas = [
        Idea(id=f"idea-{at}", name=subject, hypothesis="The agent improves.") for at, (subject, _) in enumerate(pairs)
    ]
    return ideas, {f"idea-{at}": (x + at % 6 / 1000, y) for at, (_, (x, y)) in enumerate(pairs)}


def test_a_region_is_named_by_the_words_that_only_its_ideas_have():
    found = {topic.name: (round(topic.x, 1), topic.y) for topic in topics(*spread(CORNERS.items()))}
    assert found == {subject.lower().replace(" ", ", "): place for subject, place in CORNERS.items()}


def test_regions_that_do_not_differ_get_no_name():
    assert topics(*spread(("Bandits", place) for place in CORNERS.values())) == []
    ideas, places = spread(CORNERS.items())
    assert topics(ideas, dict.fromkeys(places, (0.5, 0.5))) == []
