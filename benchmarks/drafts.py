"""What each threshold for a draft gives: precision and recall by experts' grades, and how often a watch fires.

The grades run from 0 to 3, on an abstract's problem, method or result, and 2 or more counts as close. The graded papers
were chosen for being similar to the abstract, so many that count as wrong are near misses.

To see how often a watch fires, 300 papers from the stream's first week serve as drafts for the weeks that follow.
"""

import json
import random
from datetime import timedelta

import numpy as np

from benchmarks.tasks import documents, load_papers, open_cache, parser_with_data
from digest.file_ranking.file_ranker import FileRanker
from digest.papers.text import clean_text
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

WORTH_TELLING = 2
DRAFTS = 300
WEEK = timedelta(days=7)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--words-alone", action="store_true")
    arguments = parser.parse_args()
    cache = VectorCache(None, WORDS_ALONE, "cpu") if arguments.words_alone else open_cache(arguments.vectors)
    folder = arguments.tasks / "drafts"
    ranker = FileRanker({}, documents(load_papers(folder / "candidates.jsonl.gz")), cache, Method())
    drafts = {row["id"]: row["draft"] for row in map(json.loads, (folder / "readers.jsonl").read_text().splitlines())}
    # A paper counts as close if it is so in its problem, its method or its result.
    best: dict[str, dict[str, int]] = {name: {} for name in drafts}
    for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        for paper, grade in row["grades"].items():
            best[row["id"]][paper] = max(grade, best[row["id"]].get(paper, 0))
    graded = []
    for name, grades in best.items():
        [own] = ranker.pool.matcher.closeness([ranker.wish_for_draft(drafts[name])])
        graded += [(own[ranker.rows_by_id[paper]], grade >= WORTH_TELLING) for paper, grade in grades.items()]
    scores, is_close = (np.array(column) for column in zip(*graded, strict=True))

    stream = load_papers(arguments.stream)
    days = {key: paper.published for key, paper in stream.items() if paper.published}
    second_week = min(days.values()) + WEEK
    weeks = ((max(days.values()) - second_week).days + 2) / 7
    later = FileRanker({}, documents({key: stream[key] for key in days if days[key] >= second_week}), cache, Method())
    first = random.Random(0).sample([stream[key] for key in days if days[key] < second_week], DRAFTS)
    caught = later.pool.matcher.closeness([later.wish_for_draft(clean_text(paper.abstract)) for paper in first])
    print(f"{is_close.sum()} of {len(graded):,} graded pairs are close; {DRAFTS} drafts over {weeks:.0f} weeks")
    for threshold in np.arange(0.08, 0.25, 0.02) if arguments.words_alone else np.arange(0.30, 0.47, 0.01):
        told = scores >= threshold
        rates = np.percentile((caught >= threshold).sum(1) / weeks, [50, 90])
        print(
            f"{threshold:.2f}: precision {is_close[told].mean():.2f}, recall {told[is_close].mean():.2f}; "
            f"papers a week: median {rates[0]:.2f}, 90th percentile {rates[1]:.1f}"
        )


if __name__ == "__main__":
    main()
