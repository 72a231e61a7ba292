"""Measure how often a subject is said to lie in a field that the site does not read, rightly and wrongly.

Every second subject of each kind is held out: the bars of coverage/judging.py were chosen on the others.

digest/coverage/fields.toml cuts the fields into branches, each a model-written list of terms. A branch's vector is the
mean of its terms' vectors, and cosines are taken from the mean of all terms. Without the default model, nearness is the
share of the subject's words that a branch has.

The site speaks up if the subject's nearest branch is one that it does not read, and clears those bars. The subject must
also have fewer than ten matches, be no name or link, and be no nearer to the papers of a narrow PubMed query.

The own list is coverage_subjects.toml. Authors' names are judged here without the site's check for names. The narrow
query is known by 60 recorded papers on disc degeneration. The bar of 500 papers a week, from which a query counts like
a journal, is a choice and was not measured.
"""

import argparse
import gzip
import json
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from lxml import etree

from benchmarks.tasks import documents, load_papers
from digest.coverage.fields import branches_brought_by
from digest.coverage.judging import Judge, Niche, Subject, niche_of
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import read_readers
from digest.interests.reading import Reading, read_interest
from digest.ranking.documents import Document
from digest.ranking.encoder import DEFAULT_MODEL
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache
from digest.sources.arxiv_sets import ARCHIVES
from digest.sources.biorxiv import parse_details
from digest.sources.feeds import parse_feed
from digest.sources.pubmed_records import read_entry

OWN_SUBJECTS = Path(__file__).with_name("coverage_subjects.toml")
JOURNALS = ("pubmed_search.xml", "sciencedirect.xml", "wiley_2026.xml", "wiley_taxon.xml")
NAMES = 400
TITLES = 400
# As many as the site looks at.
QUERY_SAMPLE = 60

# Those that the bars were chosen on, and those held out.
Halves = tuple[list[str], list[str]]


def halves(*lists: Sequence[str]) -> Halves:
    return [one for own in lists for one in own[::2]], [one for own in lists for one in own[1::2]]


def own_subjects(table: str) -> dict[str, list[str]]:
    lists = tomllib.loads(OWN_SUBJECTS.read_text())[table]
    return {name: [subject.strip() for subject in subjects.split(";")] for name, subjects in lists.items()}


def recorded_subjects(replies: Path) -> dict[str, Halves]:
    with gzip.open(replies / "pubmed/librarian_queries.jsonl.gz") as lines:
        topics = [json.loads(line)["search_name"] for line in lines]
    preprints = [parse_details(path.read_bytes())[0] for path in sorted(replies.glob("biorxiv/*.json"))]
    journals = [parse_feed((replies / "feeds" / name).read_bytes()) for name in JOURNALS]
    pubmed = gzip.decompress((replies / "pubmed/nlm_sample_2019.xml.gz").read_bytes())
    articles = etree.fromstring(pubmed, etree.XMLParser(resolve_entities=False)).iter("ArticleTitle")
    titles = [record.title for page in journals for record in page.records]
    titles += [etree.tostring(title, method="text", encoding="unicode").strip() for title in articles]
    return {
        "librarians' topics": halves(topics),
        "preprints' titles": halves([record.title for page in preprints for record in page.records]),
        "journals' titles": ([], titles),
    }


def authors(replies: Path) -> list[str]:
    days = (json.loads(path.read_text()) for path in sorted(replies.glob("hf/daily/*.json")))
    return [entry["paper"]["authors"][0]["name"] for day in days for entry in day][:NAMES]


def narrow_query(replies: Path, cache: VectorCache) -> tuple[Niche, list[str]]:
    """The niche of a query on disc degeneration, and the titles of its papers that the niche was not made from."""
    reply = gzip.decompress((replies / "pubmed/efetch_2023-02_one_topic.xml.gz").read_bytes())
    entries = etree.fromstring(reply, etree.XMLParser(resolve_entities=False))
    records = [record for entry in entries for record in read_entry(entry) if not record.is_front_matter]
    sample = {record.id: Document(record.title, record.abstract) for record in records[:QUERY_SAMPLE]}
    niche = niche_of([paper.title for paper in sample.values()], list(cache.vectors(sample)))
    return niche, [record.title for record in records[QUERY_SAMPLE:]][:TITLES]


class Site:
    """A site that reads some archives of arXiv, with one week of their papers."""

    def __init__(
        self, stream: Mapping[str, Document], week: Mapping[str, Document], archives: set[str], cache: VectorCache
    ) -> None:
        def kept(papers: Mapping[str, Document]) -> dict[str, Document]:
            return {
                key: paper
                for key, paper in papers.items()
                if archives.intersection(code.partition(".")[0] for code in paper.categories)
            }

        self.ranker = FileRanker(kept(stream), kept(week), cache, Method())
        self.read = branches_brought_by(set(), archives)
        self.niches: list[Niche] = []
        self.judge = Judge(cache.encoder() if cache.model == DEFAULT_MODEL else None)

    def fields_missed(self, readings: Sequence[Reading]) -> list[str]:
        """For each subject, the field that the site would say it lacks, or nothing."""
        wishes = self.ranker.wishes_for(readings)
        if not wishes:
            return []
        matches = self.ranker.pool.matcher.matches(list(wishes.values()))
        subjects = [
            Subject(reading.wanted.spelled_out, wish.vector, len(found.papers))
            for (reading, wish), found in zip(wishes.items(), matches, strict=True)
            if wish.vector is not None
        ]
        missing = self.judge.missing_branches(subjects, self.read, self.ranker.vocabulary)
        return [
            branch.field.name
            if branch and not (reading.unread or self.judge.is_in_a_niche(subject, self.niches, self.ranker.vocabulary))
            else ""
            for reading, subject, branch in zip(wishes, subjects, missing, strict=True)
        ]

    def readings(self, texts: Sequence[str]) -> list[Reading]:
        return [read_interest(text, self.ranker.vocabulary) for text in texts]

    def report(self, kind: str, parts: Sequence[Sequence[Reading]]) -> None:
        told = [self.fields_missed(part) for part in parts]
        print(f"  {kind:28}", *(f"{sum(map(bool, own)):4} of {len(own):<4}" for own in told))

    def report_texts(self, kinds: Mapping[str, Halves]) -> None:
        for kind, parts in kinds.items():
            self.report(kind, list(map(self.readings, parts)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="the folder of recorded data")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    shared, replies = arguments.shared, arguments.shared / "data/replies"
    cache = VectorCache(arguments.vectors, arguments.model, "cpu")
    stream = documents(load_papers(shared / "data/papers/arxiv-stream.jsonl.gz"))
    week = documents(load_papers(shared / "ranking/typed/week.jsonl.gz"))
    elsewhere, on_arxiv = own_subjects("elsewhere"), own_subjects("arxiv")
    earlier = [paper for key, paper in stream.items() if key not in week]

    site = Site(stream, week, set(ARCHIVES), cache)
    print("How many are said not to be covered, of those tuned on and of those held out.\nAll of arXiv, rightly:")
    site.report_texts({"own list": halves(*elsewhere.values()), **recorded_subjects(replies)})
    named = [
        field in said for field, own in elsewhere.items() for said in site.fields_missed(site.readings(own)) if said
    ]
    print(f"  The own list's field is the one named for {sum(named)} of {len(named)}.\nAll of arXiv, wrongly:")
    tasks = [list(read_readers(shared / f"ranking/{task}/readers.jsonl", str, print)) for task in ("typed", "boxes")]
    readers = [[reader for task in tasks for reader in task[start::2]] for start in (0, 1)]
    site.report("typed interests", [[one for who in own for one in site.ranker.readings_of(who)] for own in readers])
    site.report_texts(
        {
            "own list": halves(*on_arxiv.values()),
            "other weeks' titles": halves([paper.title for paper in earlier[:: len(earlier) // TITLES]][:TITLES]),
            "gibberish": halves(own_subjects("neither")["gibberish"]),
            "names, before they are told": ([], authors(replies)),
        }
    )

    niche, own_titles = narrow_query(replies, cache)
    print("All of arXiv, without the query:")
    site.report_texts({"its other titles, rightly": ([], own_titles)})
    site.niches = [niche]
    print("All of arXiv and one narrow query:")
    topics = recorded_subjects(replies)["librarians' topics"]
    site.report_texts({"own list, rightly": halves(*elsewhere.values()), "librarians' topics, rightly": topics})
    site.report_texts({"its other titles, wrongly": ([], own_titles)})

    maths = Site(stream, week, {"math"}, cache)
    own_field = on_arxiv.pop("math")
    print("Mathematics alone:")
    maths.report_texts({"other archives, rightly": halves(*on_arxiv.values()), "its own, wrongly": halves(own_field)})
    titles = [paper.title for paper in earlier if paper.categories[0].startswith("math.")]
    maths.report_texts({"its titles, wrongly": halves(titles[:TITLES])})


if __name__ == "__main__":
    main()
