"""Fit the rules that decide which papers a reader's votes bring, and measure them on readers left out of the fit.

It measures what `rank --digest` prints. `--write` stores the rules, fitted on all readers, under the model's name.

Papers are counted from the second week on. F1 sets those caught against those sent, and against all that digests of ten
could have caught. A reading list misses some good papers, so no method would reach 1.

The rules are fitted on made-up voters of three kinds. Their likes come from reading lists, from an arXiv category, or
from the papers that answer a typed interest. Some weeks are also thinned to a fifth and a twenty-fifth, to stand for
small sites.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.fitting import fit_on_grades
from benchmarks.tasks import load_papers, parser_with_data
from benchmarks.voters import FOLDS, NEIGHBOUR, PLACES, Grades, Voter, Voters, Week
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader
from digest.ranking.encoder import DEFAULT_MODEL, WORDS_ALONE
from digest.ranking.fitted_rule import Rule
from digest.ranking.vector_cache import VectorCache
from digest.ranking.vote_rules import VOTE_RULES, VoteRules

# A match is at least this likely to be wanted. Likes alone say less, and their readers have nothing else to get.
THRESHOLDS = (0.15, 0.2)
# By words, a few likes are seldom sure of any paper.
THRESHOLDS_BY_WORDS = (0.12, 0.2)
# So many of an interest's best papers are fitted on.
DEPTH = 30
SMALL_SITE_WEIGHT = 0.4
WAYS = ("no votes", "likes", "likes and dislikes")


@dataclass(frozen=True)
class Sample:
    """The best papers of one interest."""

    voter: Voter
    is_small_site: bool
    signs: dict[str, NDArray[np.float32]]
    grades: NDArray[np.float64]


@dataclass
class Tally:
    digests: int = 0
    caught: int = 0
    sent: int = 0
    # The most that digests of ten could have caught.
    most: int = 0
    under_likes: int = 0

    def add(self, ranker: FileRanker, reader: FileReader, grades: Grades, picks: Sequence[tuple[str, bool]]) -> None:
        wanted = {key for key, grade in grades.items() if grade == 1 and key in ranker.rows_by_id} - set(reader.liked)
        counted = [(key, is_under_likes) for key, is_under_likes in picks if grades.get(key) != NEIGHBOUR]
        self.digests += 1
        self.caught += sum(key in wanted for key, _ in counted)
        self.sent += len(counted)
        self.most += min(PLACES, len(wanted))
        self.under_likes += sum(is_under_likes for _, is_under_likes in counted)

    def __str__(self) -> str:
        f1 = 2 * self.caught / max(self.sent + self.most, 1)
        return f"{self.digests} | {self.most} | {self.caught} | {self.sent} | {self.under_likes} | {f1:.3f}"


def samples_of(week: Week) -> tuple[list[Sample], list[Sample]]:
    """Return the samples for the rule of likes, and those for the rule of subjects."""
    picker = week.ranker.picker([voter.reader for voter in week.voters], PLACES, as_digest=True)
    samples: tuple[list[Sample], list[Sample]] = [], []
    for own, batches in zip(samples, picker.ranker(picker.reader_rows()).evidence(picker.pool.news), strict=True):
        for batch in batches:
            for place, (reader, papers) in enumerate(zip(batch.reader.tolist(), batch.papers[:, :DEPTH], strict=True)):
                voter = week.voters[reader]
                signs = {name: values[place, :DEPTH][papers >= 0].numpy() for name, values in batch.signs.items()}
                grades = [voter.grades.get(week.ranker.ids[row], 0.0) for row in papers[papers >= 0].tolist()]
                own.append(Sample(voter, week.is_small_site, signs, np.array(grades)))
    return samples


def fit_rule(samples: Sequence[Sample], threshold: float) -> Rule:
    # Lists, categories and typed interests count the same, however many readers each gives.
    sizes = Counter((sample.voter.origin, sample.is_small_site) for sample in samples)
    shares = [
        (SMALL_SITE_WEIGHT if one.is_small_site else 1) / sizes[one.voter.origin, one.is_small_site] for one in samples
    ]
    return fit_on_grades(samples, shares, threshold, freedom=10_000)


def fit_rules(samples: Sequence[Sequence[Sample]], thresholds: Sequence[float], without_fold: int = -1) -> VoteRules:
    kept = ([sample for sample in own if sample.voter.fold != without_fold] for own in samples)
    return VoteRules(*map(fit_rule, kept, thresholds))


def digests(ranker: FileRanker, readers: Sequence[FileReader], rules: VoteRules) -> Iterator[list[tuple[str, bool]]]:
    """Yield each reader's papers, and for each whether it stands under "Based on your likes"."""
    ranker.pool.vote_rules = rules
    for own in ranker.picker(readers, PLACES, as_digest=True).choose():
        yield [(ranker.ids[choice.paper], choice.reason.name == "LIKE") for choice in own]


def cross_validate(weeks: Sequence[Week], by_fold: Sequence[VoteRules]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for week in weeks:
        for fold, rules in enumerate(by_fold):
            left_out = [voter for voter in week.voters if voter.fold == fold]
            for voter, own in zip(left_out, digests(week.ranker, [one.reader for one in left_out], rules), strict=True):
                on_small_site = f"small site, {'typed' if voter.reader.interests else 'likes alone'}"
                name = f"{voter.origin}, {on_small_site if week.is_small_site else voter.kind}"
                tallies[name].add(week.ranker, voter.reader, voter.grades, own)
    return dict(sorted(tallies.items()))


def play(voters: Voters, by_fold: Sequence[VoteRules]) -> dict[str, Tally]:
    """Play readers who type a phrase, and vote on each digest as their list would. The first week is not counted."""
    tallies = {way: Tally() for way in WAYS}
    for number, one in enumerate(voters.lists):
        readers = [FileReader(way, [one.typed]) for way in WAYS]
        for week, ranker in enumerate(voters.rankers):
            for place, own in enumerate(list(digests(ranker, readers, by_fold[number % FOLDS]))):
                way, reader = WAYS[place], readers[place]
                if week:
                    tallies[way].add(ranker, reader, dict.fromkeys(one.wanted, 1.0), own)
                liked = [key for key, _ in own if key in one.wanted and "likes" in way]
                disliked = [key for key, _ in own if key not in one.wanted and "dislikes" in way]
                readers[place] = replace(reader, liked=[*reader.liked, *liked], disliked=[*reader.disliked, *disliked])
    return tallies


def report(title: str, tallies: dict[str, Tally]) -> None:
    print(f"\n| {title} | digests | most | caught | sent | under likes | F1 |\n{'| --- ' * 7}|")
    for name, tally in tallies.items():
        print(f"| {name} | {tally} |", flush=True)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--thresholds", type=float, nargs=2, help="for likes, and for subjects")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    thresholds = arguments.thresholds or (THRESHOLDS_BY_WORDS if arguments.model == WORDS_ALONE else THRESHOLDS)
    voters = Voters(
        load_papers(arguments.stream), arguments.tasks, VectorCache(arguments.vectors, arguments.model, "cpu")
    )
    weeks = list(voters.weeks())
    samples = [[sample for week in own for sample in week] for own in zip(*map(samples_of, weeks), strict=True)]

    by_fold = [fit_rules(samples, thresholds, fold) for fold in range(FOLDS)]
    report("Cross-validated", cross_validate(weeks, by_fold))
    report("Played, cross-validated", play(voters, by_fold))
    rules = fit_rules(samples, thresholds)
    report("Played, fitted on all", play(voters, [rules] * FOLDS))
    print(f"\n{rules}")
    if arguments.write:
        stored = json.loads(VOTE_RULES.read_text()) | {arguments.model: asdict(rules)}
        VOTE_RULES.write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
