import pytest

from digest.interests.describing import describe, remarks_on
from digest.interests.reading import read_interest, read_interests
from digest.interests.splitting import read_box
from digest.interests.translation import Translator
from digest.interests.vocabulary import Vocabulary, learn_vocabulary
from digest.matching.matched_words import quoted_words
from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import Document
from digest.ranking.encoder import DEFAULT_MULTILINGUAL_MODEL, ModelUnavailableError
from digest.text.words import stems_of
from tests.support import missing

PAPERS = 5 * [
    Document("Reinforcement Learning for Games", "Large language models (LLMs) play too.", ["cs.LG"]),
    Document("Routing in a Mixture of Experts", "A Mixture-of-Experts (MoE) model.", ["cs.CL"]),
    Document("Diffusion for Images", "Diffusion draws pictures.", ["cs.CV"]),
    Document("Colloids in Gels", "The diffusion of colloids is slow.", ["cond-mat.soft"]),
    Document("Gravitational Waves from Black Holes", "We hear them.", ["gr-qc"]),
]
VOCABULARY = Vocabulary.from_json(learn_vocabulary(PAPERS).to_json())


def shown(typed, translator=None):
    rows = read_box(typed, VOCABULARY).rows
    return [" · ".join(describe(one)) for one in read_interests(rows, VOCABULARY, translator)]


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("reinforcement learning, not LLMs", "reinforcement learning · without: LLMs"),
        ("reinforcment lerning", "reinforcement learning"),
        ('"reinforcment" lerning', "reinforcment learning"),
        ("sagas of moles", "sagas of moles"),
        ("moe", "moe (mixture-of-experts)"),
        ("CS.cl", "the field Computation and Language (cs.CL)"),
        ("Condensed matter physics", "the field Condensed Matter (cond-mat)"),
        ('"condensed matter"', "condensed matter"),
        ("routing in cs.CL", "routing, in Computation and Language (cs.CL)"),
        ("games -cs.CV", "games · without: Computer Vision and Pattern Recognition (cs.CV)"),
        ("I'm a second-year student, and I'd like to read about black holes, thanks!", "black holes"),
        ("games, except games", "games"),
    ],
)
def test_what_an_interest_is_read_as(typed, reading):
    assert shown(typed) == [f"Read as: {reading}"]


@pytest.mark.parametrize("typed", ["CAR-T cells", "SARS-CoV-2", "SARS", "cs.HT", "hep-ht", "OPT", "CS"])
def test_an_acronym_is_not_spelled_out_on_weak_evidence(typed):
    often = "Chimeric arm robots (CAR), synthetic aperture radar (SAR) and hierarchical Tucker (HT). "
    papers = [Document("Radar", often + sense) for sense in 2 * ["Chern-Simons (CS)", "computer science (CS)"]]
    vocabulary = learn_vocabulary([*papers, Document("A Coinage", "Our optimal packing trick (OPT).")])
    assert not read_interest(typed, vocabulary).wanted.acronyms
    assert read_interest("SAR-based maps", vocabulary).wanted.acronyms == (("SAR", "synthetic aperture radar"),)


def test_a_mistyped_code_is_named():
    [remark] = remarks_on(read_interest("hep-ht, x-ray, e.g. cs.CL", VOCABULARY), can_translate=True)
    assert remark.startswith("“hep-ht” is no arXiv category")


def test_an_authors_name_is_not_mended():
    papers = 5 * [Document("Yang Mills Fields", "", authors=["Yann LeCun"])]
    assert read_interest("Yann", learn_vocabulary(papers)).wanted.text == "Yann"


def test_without_spares_the_papers_that_do_without():
    [unwanted] = read_interest("games without LLMs", VOCABULARY).without
    titles = ["LLMs Play Go", "Go without LLMs", "LLM-free Go", "Go"]
    left_out = PaperIndex([Document(title) for title in titles]).select(unwanted.mentions)
    assert left_out.tolist() == [True, False, False, False]


def test_word_forms_meet():
    assert stems_of("hallucinate, optimising LLMs’ behaviour") == stems_of("Hallucinations optimization llm behavior")


def test_other_interests_settle_the_sense_of_a_word():
    assert shown("diffusion, soft matter, colloids")[0] == "Read as: diffusion, in physics"
    for typed in ("diffusion", '"diffusion", soft matter', "diffusion, soft matter, reinforcement learning"):
        assert shown(typed)[0] == "Read as: diffusion"


def test_an_exclusion_after_a_list_holds_for_all_but_an_interest_that_asks_for_it():
    assert shown("games, routing, no images")[2] == "Left out of everything: images"
    assert shown("LLM agents, games, not LLMs")[:2] == [
        "Read as: LLM agents (large language models)",
        "Read as: games · without: LLMs",
    ]


def test_other_languages_are_read_as_the_catalogues_phrases():
    translator = Translator(DEFAULT_MULTILINGUAL_MODEL)
    try:
        translator.translate("ondas", VOCABULARY)
    except ModelUnavailableError as error:
        missing(str(error))
    assert shown("ondas gravitacionales, чёрные дыры", translator) == [
        "Read as: gravitational waves",
        "Read as: black holes",
    ]


def test_english_never_loads_the_multilingual_model_and_a_broken_one_stops_nothing(tmp_path, caplog):
    broken = Translator(str(tmp_path))
    assert shown("reinforcment lerning, vierbein formulation, gyrochronology", broken)
    assert not caplog.records
    assert read_interest("引力波", VOCABULARY, broken).unread == ("引力波",)
    assert "could not be loaded" in caplog.text


def test_without_that_model_it_says_that_english_is_needed():
    [remark] = remarks_on(read_interest("ondas gravitacionales", VOCABULARY), can_translate=False)
    assert "only English" in remark


def test_matched_words_are_given_only_where_they_say_something_new():
    term = read_interest("MoE", VOCABULARY).wanted
    assert quoted_words(term, Document("Fast Routing", "For a Mixture-of-Experts."), VOCABULARY) == "Mixture-of-Experts"
    assert quoted_words(term, Document("Fast Routing", "For MoE models."), VOCABULARY) == ""
    assert quoted_words(term, Document("Fast MoE", "For a Mixture-of-Experts."), VOCABULARY) == ""
