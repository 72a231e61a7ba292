from datetime import date, timedelta

from digest.ranking.trend_scores import Counts, History, trend_scores

FRIDAY = date(2026, 3, 27)


def history(*daily_votes, field="cs.CV", **latest):
    first = FRIDAY - timedelta(days=len(daily_votes) - 1)
    counts = [Counts(first + timedelta(days=age), votes) for age, votes in enumerate(daily_votes[:-1])]
    return History(first, field, [*counts, Counts(FRIDAY, daily_votes[-1], **latest)])


USUAL = [history(*[3, 8, 11, 13, 14][:days]) for days in range(1, 6)] * 4


def beats(first, second, others=USUAL):
    scores = trend_scores([first, second, *others], FRIDAY)
    return scores[0] > scores[1]


def test_a_hit_of_friday_beats_a_monday_paper_with_more_votes():
    assert beats(history(40), history(15, 40, 55, 60, 62))


def test_growth_comments_and_stars_count():
    assert beats(history(2, 3, 10, 30, 50), history(30, 45, 48, 49, 50))
    assert beats(history(10, comments=5), history(10))
    assert beats(history(10, stars=400), history(10))


def test_a_paper_is_judged_against_its_field():
    fields = [history(60, field="cs.CL"), history(4, field="cs.RO")] * 30
    assert beats(history(30, field="cs.RO"), history(70, field="cs.CL"), fields)


def test_only_a_real_jump_is_a_take_off():
    assert history(1, 1, 2, 2, 2, 40).has_taken_off(FRIDAY)
    assert not history(1, 1, 1, 1, 4).has_taken_off(FRIDAY)
    assert not history(300, 310, 320, 330, 340).has_taken_off(FRIDAY)
