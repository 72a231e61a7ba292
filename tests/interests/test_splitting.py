import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digest.interests.exclusions import find_exclusions
from digest.interests.reading import read_interest, read_interests
from digest.interests.splitting import Box, as_subject, joined_rows, parts_of_row, read_box
from digest.interests.vocabulary import Vocabulary, learn_vocabulary
from digest.ranking.documents import Document

# Sample data: made-up papers, each so many times, for the counts that the reading goes by.
PAPERS = {
    Document("Speech Recognition", "We are interested in this area."): 10,
    Document("Machine Translation", "Our research covers it."): 10,
    Document("Robot Grasping", "Its privacy is studied."): 10,
    Document("Galaxy Formation and Evolution", "On the origin of stars."): 10,
    Document("Optical Flow", "A theoretical model."): 25,
    Document("Depth Estimation", "A survey of LLMs with images, and connections to them."): 200,
    Document("Skip Connections", "Learning without forgetting."): 5,
    Document("Black Holes", "By the no-hair theorem."): 2,
    Document("Music Recognition", "In a microgrid."): 3,
    Document("Exoplanets", "With no LLMs."): 1,
    Document("Language Models", "A plain paper."): 800,
}
CATALOGUE = Vocabulary.from_json(learn_vocabulary(list(Counter(PAPERS).elements())).to_json())
NEW_SITE = Vocabulary()
on_any_site = pytest.mark.parametrize("vocabulary", [CATALOGUE, NEW_SITE], ids=["with papers", "with none"])


@on_any_site
@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("galaxy formation, video generation", ["galaxy formation", "video generation"]),
        ("knots; braids | links / ropes", ["knots", "braids", "links", "ropes"]),
        ("- **knots**\n\n* braids\n2. links", ["knots", "braids", "links"]),
        ("Keywords: knots, braids, and links, etc.", ["knots", "braids", "links"]),
        ("引力波，黑洞、暗物质", ["引力波", "黑洞", "暗物质"]),
        ("agents (planning, memory), 1,000-qubit chips", ["agents (planning, memory)", "1,000-qubit chips"]),
        ('"fast, robust solvers"OR"knots"', ['"fast, robust solvers"', '"knots"']),
        (
            "type I supernovae, interest rates, in situ probes",
            ["type I supernovae", "interest rates", "in situ probes"],
        ),
        ("knots, not braids, links", ["knots, not braids", "links"]),
        ("knots, links, no braids", ["knots", "links", "no braids"]),
        ("knots, links. Exclude: braids, ropes", ["knots", "links", "Exclude: braids, ropes"]),
        ("Knots.\n- Not relevant: ropes, sails\nbraids", ["Knots, Not relevant: ropes, sails", "braids"]),
        ("Not interested in:\n- surveys\n\nknots", ["Not interested in: surveys", "knots"]),
        (
            "I'm interested in speech recognition, machine translation and robot grasping",
            ["speech recognition", "machine translation", "robot grasping"],
        ),
        ("I work on water, music and bees", ["water", "music", "bees"]),
        ("I study tides and I also follow glaciers", ["tides", "glaciers"]),
        (
            "I work on dust masses of young disks and gait learning for legged robots",
            ["dust masses of young disks", "gait learning for legged robots"],
        ),
        (
            "I study the very first stars that lit up the early universe at dawn\nknots, not braids\nhep-th",
            ["first stars that lit up the early universe at dawn", "knots, not braids", "hep-th"],
        ),
        (
            "I study the cold and dusty clouds that collapse into stars in\nnearby spirals",
            ["cold and dusty clouds that collapse into stars in nearby spirals"],
        ),
        (" , ;\n", []),
        ("knots\tbraids\tlinks", ["knots", "braids", "links"]),
        ("1) knots 2) braids 3) links", ["knots", "braids", "links"]),
        ("(a) knots, (b) braids", ["knots", "braids"]),
        ("knots 👩\u200d🔬, braids ✅", ["knots", "braids"]),
        ("knots - braids - links", ["knots", "braids", "links"]),
        ("#knots #BraidGroups", ["knots", "Braid Groups"]),
        ("pre- and post-training, knots", ["pre- and post-training", "knots"]),
        ("(knots OR links) AND (DNA OR RNA)", ["(knots OR links) AND (DNA OR RNA)"]),
        ("(knots OR links)", ["knots", "links"]),
        ("knots, grasping without LLMs", ["knots", "grasping without LLMs"]),
        ("knots, grasping (no LLMs)", ["knots", "grasping, no LLMs"]),
        ("Last but not least: knots", ["knots"]),
        ("I am not a physicist, but I like knots", ["knots"]),
        ("I'm not interested in LLMs, I like knots", ["I'm not interested in LLMs", "knots"]),
        ("I'm a postdoc at ETH in Zurich working on knots", ["knots"]),
    ],
)
def test_each_subject_is_a_row(typed, rows, vocabulary):
    assert read_box(typed, vocabulary).rows == rows


@on_any_site
@pytest.mark.parametrize(
    "typed",
    [
        "How black holes formed, grew, and shaped their host galaxies.",
        "speech recognition, especially for children",
        "reinforcement learning, not LLMs",
        "control theory, no robots, vehicles or drones",
        "LLM agents that use tools and write code",
        "Distributed, Parallel, and Cluster Computing",
        "Not All Layers Are Created Equal",
    ],
)
def test_one_subject_stays_whole(typed, vocabulary):
    assert read_box(typed, vocabulary) == Box([typed], [])


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("exoplanets and robot grasping", ["exoplanets", "robot grasping"]),
        ("galaxy formation and evolution", ["galaxy formation and evolution"]),
        ("theoretical and applied acoustics", ["theoretical and applied acoustics"]),
        ("optical flow depth estimation robot grasping", ["optical flow", "depth estimation", "robot grasping"]),
        ("robot grasping: privacy, exoplanets", ["robot grasping", "privacy (robot grasping)", "exoplanets"]),
        # In doubt, the whole and its parts.
        ("privacy and robot grasping", ["privacy and robot grasping", "privacy", "robot grasping"]),
        ("optical flow robot grasping", ["optical flow robot grasping", "optical flow", "robot grasping"]),
    ],
)
def test_the_catalogue_tells_one_subject_from_two(typed, rows):
    assert read_box(typed, CATALOGUE).rows == rows


def test_what_makes_no_row_is_shown_unless_there_is_nothing_else():
    typed = "I am a postdoc at a small university.\nlanguage models, especially speech recognition"
    assert read_box(typed, CATALOGUE) == Box(
        ["speech recognition"], ["language models", "I am a postdoc at a small university"]
    )
    assert read_box("I am a postdoc", CATALOGUE) == Box(["I am a postdoc"], [])


@pytest.mark.parametrize(
    ("typed", "excluded"),
    [
        ("RL but not LLMs", ["LLMs"]),
        ("robotics no LLMs", ["LLMs"]),
        ("robotics without LLMs", ["LLMs"]),
        ("anything but LLMs", ["LLMs"]),
        ("I work on optics but I don't like diffusion models", ["diffusion models"]),
        ("Surveys are not relevant", ["Surveys"]),
        ("video generation -audio -“x", ["audio"]),
        ('agents -"large language models"', ['"large language models"']),
        ("axions, except colliders, cosmology", ["colliders", "cosmology"]),
        ("Fuzzing. I'm not interested in web apps. Also kernels.", ["web apps"]),
        ("sensors (not cameras)", ["cameras"]),
        ("knots. Not relevant: papers with no knots", []),
        ("skip connections", []),
        ("black holes, no hair theorem", []),
        ("no cloning theorem", []),
        ("learning without forgetting", []),
        ("never ending learning", []),
        ("models that do not hallucinate", []),
        ("no-regret learning", []),
        ("knots, including but not limited to links", []),
        ("X-ray and gamma-ray bursts, spin -1", []),
        ('"attention is not explanation"', []),
    ],
)
def test_exclusions_are_told_from_subjects_that_hold_their_words(typed, excluded):
    assert [subject for one in find_exclusions(typed, CATALOGUE) for subject in one.subjects] == excluded


def test_a_reader_can_overrule_each_guess():
    assert parts_of_row("galaxy formation and evolution, not dust", CATALOGUE) == [
        "galaxy formation, not dust",
        "evolution, not dust",
    ]
    assert parts_of_row("galaxy formation", CATALOGUE) == ["galaxy formation"]
    joined = read_interest(joined_rows("knots, not ropes", "links -chains", CATALOGUE), CATALOGUE)
    assert (joined.wanted.text, [term.text for term in joined.without]) == ("knots and links", ["ropes", "chains"])
    assert read_interest("no images", CATALOGUE).is_exclusion
    assert read_interest(as_subject("no images"), CATALOGUE).wanted.text == "no images"


def test_a_vocabulary_that_an_earlier_release_stored_has_no_phrases():
    assert read_box("knots, no braids", Vocabulary.from_json('{"papers": 3}')).rows == ["knots, no braids"]


WORDS = 'knots LLMs I not no except -x , ; . : ( ) " \n and or cs.CL 黑洞 Exclude: relevant: the in \\ é my # -'.split(
    " "
)


@given(st.one_of(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), st.text(max_size=60)))
def test_any_text_is_read_and_no_word_is_made_up(typed):
    rows = read_box(typed, CATALOGUE).rows
    assert all(row and "\n" not in row for row in rows)
    assert all(word in typed for word in re.findall(r"\w+", " ".join(rows)))
    assert len(read_interests(rows, CATALOGUE)) == len(rows)
    assert all(parts_of_row(row, CATALOGUE) for row in rows)


SUBJECTS = ["speech recognition", "robot grasping", "exoplanets", "sea ice", "no hair theorem", "C. elegans", "hep-th"]


@given(
    st.lists(st.sampled_from(SUBJECTS), min_size=2, unique=True),
    st.sampled_from(["", "I work on ", "My interests are ", "Topics: "]),
    st.sampled_from([", ", "; ", "\n", " and ", ", and ", " / "]),
)
def test_no_way_of_listing_subjects_loses_one(subjects, opening, separator):
    assert read_box(opening + separator.join(subjects), CATALOGUE).rows == subjects


def test_an_and_after_a_without_closes_the_list_that_it_stands_in():
    assert read_box("I work on knots, grasping without LLMs and braids", CATALOGUE).rows == [
        "knots",
        "grasping without LLMs",
        "braids",
    ]


def test_two_words_share_their_noun_if_papers_name_each():
    assert read_box("speech and music recognition", CATALOGUE).rows == ["speech recognition", "music recognition"]
    in_a_sentence = read_box("I work on speech and music recognition, grasping.", CATALOGUE)
    assert in_a_sentence.rows == ["speech recognition", "music recognition", "grasping"]


@pytest.mark.parametrize(
    "typed",
    ["Sick of LLMs", "LLMs are not my thing", "I don't really want to see LLMs", "I am not a fan of LLMs"],
)
def test_a_refusal_in_other_words_is_no_subject(typed):
    reading = read_interest(typed, CATALOGUE)
    assert (reading.is_exclusion, [term.text for term in reading.without]) == (True, ["LLMs"])


def test_only_a_word_between_others_is_mended_to_a_function_word():
    large = Vocabulary(papers=20_000, words={"much": 900, "with": 9_000, "interp": 9, "games": 90, "noise": 90})
    read = [read_interest(text, large).wanted.text for text in ("mech interp", "games wiht noise")]
    assert read == ["mech interp", "games with noise"]


def test_jargon_is_not_mended_to_a_rare_word():
    large = Vocabulary(papers=20_000, words={"microgrid": 10, "operands": 3, "exoplanets": 30})
    read = [read_interest(word, large).wanted.text for word in ("microglia", "operads", "exoplantes")]
    assert read == ["microglia", "operads", "exoplanets"]


@on_any_site
@pytest.mark.parametrize(
    "typed", ["I never want to miss a paper on knots", "Don't miss: knots", "Apart from braids, I also like knots"]
)
def test_what_only_sounds_like_a_refusal_is_asked_for(typed, vocabulary):
    readings = read_interests(read_box(typed, vocabulary).rows, vocabulary)
    assert "knots" in readings[-1].wanted.text
    assert not any(reading.without for reading in readings)


@pytest.mark.parametrize(
    ("typed", "is_spelled_out"),
    [("lora", True), ("LORA", True), ("LoRAs", True), ("LoRa", False), ("LoRA (long range)", False)],
)
def test_an_acronym_is_left_alone_where_the_reader_shows_another_sense(typed, is_spelled_out):
    vocabulary = learn_vocabulary([Document("Tuning", "By low-rank adaptation (LoRA).")] * 2)
    assert ("low-rank" in read_interest(typed, vocabulary).wanted.spelled_out) == is_spelled_out
