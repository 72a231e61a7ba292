import pytest
from django.core.exceptions import ValidationError

from digest.feedback.votes import cast_vote, votes_on
from tests.support.factories import make_paper, make_reader


def test_a_choice_that_is_no_vote_is_refused_and_changes_nothing(db):
    reader = make_reader()
    paper = make_paper("2603.00001", "Knots")
    cast_vote(reader.pk, paper, "more")
    for choice in ("", "MORE", "lest"):
        with pytest.raises(ValidationError):
            cast_vote(reader.pk, paper, choice)
    assert votes_on(reader.pk, [paper]) == {paper.pk: True}
    cast_vote(reader.pk, paper, "undo")
    assert votes_on(reader.pk, [paper]) == {}
