import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.interests.exclusions import find_exclusions
from digest.interests.reading import read_interests
from digest.interests.splitting import split_interests
from digest.interests.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("typed", "interests"),
    [
        ("galaxy formation, video generation", ["galaxy formation", "video generation"]),
        ("knots; braids | links", ["knots", "braids", "links"]),
        ("- knots\n\n* braids\n2. links", ["knots", "braids", "links"]),
        ("Keywords: knots, braids, and links, etc.", ["knots", "braids", "links"]),
        ("引力波，黑洞、暗物质", ["引力波", "黑洞", "暗物质"]),
        ("agents (planning, memory), 1,000-qubit chips", ["agents (planning, memory)", "1,000-qubit chips"]),
        ('"fast, robust solvers", knots', ['"fast, robust solvers"', "knots"]),
        ("knots, not braids, links", ["knots, not braids", "links"]),
        ("knots, links, not braids", ["knots", "links", "not braids"]),
        ("knots, links. Exclude: braids, ropes", ["knots", "links", "Exclude: braids, ropes"]),
        ("Knots.\n- Not relevant: ropes, sails\nbraids", ["Knots. - Not relevant: ropes, sails", "braids"]),
        (
            "I study how the first stars formed and then\nlit up the early universe",
            ["I study how the first stars formed and then lit up the early universe"],
        ),
        (" , ;\n", []),
    ],
)
def test_a_list_gives_an_interest_for_each_item(typed, interests):
    assert split_interests(typed) == interests


@pytest.mark.parametrize(
    "typed",
    [
        "How black holes formed, grew, and shaped their host galaxies.",
        "I work on knots, links and braids",
        "speech recognition, especially for children",
        "reinforcement learning, not LLMs",
        "control theory, no robots, vehicles or drones",
        "Ocean waves: breaking, spray, foam",
        "Distributed, Parallel, and Cluster Computing",
    ],
)
def test_a_sentence_stays_whole(typed):
    assert split_interests(typed) == [typed]


@pytest.mark.parametrize(
    ("typed", "excluded"),
    [
        ("RL but not LLMs", ["LLMs"]),
        ("video generation -audio -“x", ["audio"]),
        ('agents -"large language models"', ['"large language models"']),
        ("axions, except colliders, cosmology", ["colliders, cosmology"]),
        ("Fuzzing. I'm not interested in web apps. Also kernels.", ["web apps"]),
        ("sensors (not cameras)", ["cameras"]),
        ("learning without forgetting", []),
        ("models that do not hallucinate", []),
        ("no-regret learning, no free lunch theorems", []),
        ("not only knots but also links", []),
        ("X-ray and gamma-ray bursts, spin -1", []),
        ('"attention is not explanation"', []),
    ],
)
def test_exclusions_are_told_from_subjects_that_hold_their_words(typed, excluded):
    assert [exclusion.subject for exclusion in find_exclusions(typed)] == excluded


PIECES = 'knots LLMs I not no except -x , ; . : ( ) " \n and or cs.CL 黑洞 Exclude: relevant: the in \\ é'.split(" ")


@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join), st.text(max_size=60)))
def test_any_text_is_read_and_no_word_is_made_up(typed):
    interests = split_interests(typed)
    assert all(interest and "\n" not in interest for interest in interests)
    assert set(re.findall(r"\w+", " ".join(interests))) <= set(re.findall(r"\w+", typed))
    assert len(read_interests(interests, Vocabulary())) == len(interests)
