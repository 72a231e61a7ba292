"""How well a digest fits an author: is their own next paper, with its authors hidden, among its ten picks?

The authors are those with a rare name, several papers in the earlier weeks, and one in the last.

The site would not send an author their own paper, but it is one that is known to fit them. Suggested subjects make the
picks no better. They serve to name the digest's sections, and give the reader something to edit.

The check of a subject against the week's matches is left out. Its threshold was chosen from about 35 subjects that were
model-labelled as fitting or not, and has no figure of its own.
"""

import argparse
import os
import random
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

import django

from benchmarks.tasks import Papers, documents, load_papers, open_cache
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader
from digest.ranking.parameters import Method
from digest.text.name_matching import NameCounts

FEWEST_PAPERS = 4
# Collaborations would make hundreds of readers with the same papers.
MOST_AUTHORS = 15
AUTHORS = 300


def by_author(papers: Papers) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for key, paper in papers.items():
        for name in paper.authors if len(paper.authors) <= MOST_AUTHORS else ():
            keys[name].append(key)
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    arguments = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "digest.settings")
    django.setup()
    from digest.own_papers.subjects import subjects_of
    from digest.own_papers.works import work_of_record

    stream = load_papers(arguments.stream)
    start = max(paper.published or date.min for paper in stream.values()) - timedelta(days=6)
    week = {key: paper for key, paper in stream.items() if (paper.published or date.min) >= start}
    earlier = {key: paper for key, paper in stream.items() if key not in week}
    counts = NameCounts.of(name for paper in stream.values() for name in paper.authors)
    written, wanted = by_author(earlier), by_author(week)
    names = [name for name in wanted if len(written[name]) >= FEWEST_PAPERS and not counts.is_common(name)]
    names = random.Random(0).sample(names, min(AUTHORS, len(names)))
    ranker = FileRanker(documents(earlier), documents(week), open_cache(arguments.vectors), Method())
    works = {name: [work_of_record(earlier[key], name) for key in written[name]] for name in names}
    subjects = {name: subjects_of(works[name], ranker.vocabulary) for name in names}
    print(f"{len(names)} authors, {len(week):,} papers; {fmean(map(bool, subjects.values())):.0%} get a subject")
    ways = {
        "their papers": [FileReader(name, liked=written[name]) for name in names],
        "papers and subjects": [FileReader(name, interests=subjects[name], liked=written[name]) for name in names],
    }
    for way, readers in ways.items():
        picks = {str(reader.id): keys for reader, keys in ranker.rank(iter(readers), 10, as_digest=True)}
        found = fmean(not set(picks[name]).isdisjoint(wanted[name]) for name in names)
        print(f"By {way}: the next paper is picked for {found:.0%}; {fmean(map(len, picks.values())):.1f} picks each")


if __name__ == "__main__":
    main()
