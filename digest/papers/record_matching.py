"""Which stored paper a record is: by a key, or else by its title and authors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db import models

from digest.papers.identity import papers_by_key
from digest.papers.models import Alias, Paper
from digest.ranking.documents import title_hash
from digest.sources.identifiers import is_doi, pmid_of, standing_of
from digest.sources.records import PaperRecord
from digest.sources.remarks import is_preprint_server, title_retracted_by
from digest.text.names import name_key

# A title shorter than this is shared by many papers.
TELLING_TITLE_WORDS = 3
MAX_NAMESAKES = 50


def keys_of(record: PaperRecord) -> list[str]:
    published_as = record.publication.doi if record.publication else ""
    return list(dict.fromkeys(filter(None, [record.id, published_as, *record.aliases])))


class Finder:
    """Finds the stored paper for each record of one batch. It also knows the papers that the batch itself adds."""

    def __init__(self, records: Sequence[PaperRecord], titles: Sequence[str]) -> None:
        self.by_key = papers_by_key(key for record in records for key in (*keys_of(record), record.retracts))
        loaded = {paper.pk: paper for paper in self.by_key.values()}
        unknown = [title for record, title in zip(records, titles, strict=True) if record.id not in self.by_key]
        unknown += filter(None, map(title_retracted_by, titles))
        self.by_title: dict[int, list[Paper]] = defaultdict(list)
        for paper in Paper.objects.defer("vector").filter(title_hash__in=list(map(title_hash, unknown))):
            self.by_title[paper.title_hash].append(loaded.get(paper.pk, paper))

    def find(self, record: PaperRecord, title: str, authors: list[str]) -> Paper | None:
        if record.id in self.by_key:
            return self.by_key[record.id]
        if by_key := self.others(record, None):
            return by_key[0]
        namesakes = self.by_title[title_hash(title)][:MAX_NAMESAKES]
        agreeing = [one for one in namesakes if _may_join(record, one) and authors_agree(title, authors, one.authors)]
        return agreeing[0] if len(agreeing) == 1 else None

    def without_shared_doi(self, record: PaperRecord, title: str) -> PaperRecord:
        """The record under its PMID, if another of PubMed's articles has its DOI, as a congress's abstracts may."""
        first = self.by_key.get(record.id)
        if not (first and first.is_from_pubmed and first.key == record.id != record.surest_key):
            return record
        if self.by_key.get(record.surest_key) is first or first.title_hash == title_hash(title):
            return record
        return replace(
            record, id=record.surest_key, publication=record.publication and replace(record.publication, doi="")
        )

    def retracted_by(self, record: PaperRecord, title: str, authors: list[str]) -> Paper | None:
        """The paper that the record retracts, if it is a retraction notice.

        A notice has a DOI of its own, and may name the paper only by its title.
        """
        if record.retracts in self.by_key:
            return self.by_key[record.retracts]
        if not (record.publication and (named := title_retracted_by(title))):
            return None
        agreeing = [
            paper
            for paper in self.by_title[title_hash(named)][:MAX_NAMESAKES]
            if authors_agree(named, authors, paper.authors) or _is_in_journal(paper, record.publication.venue)
        ]
        return agreeing[0] if len(agreeing) == 1 else None

    def others(self, record: PaperRecord, known: Paper | None) -> list[Paper]:
        """The papers, other than the known one, that the record's other keys lead to."""
        own_key = known.key if known else record.id
        named = [(key, paper) for key in keys_of(record)[1:] if (paper := self.by_key.get(key)) and paper is not known]
        same = (
            paper
            for key, paper in named
            if _may_be_one(own_key, paper.key)
            # Two plain DOIs are one paper if they share a PMID, or if one of them is its preprint's.
            or (standing_of(paper.key) <= 1 and (pmid_of(key) or _is_other_form(record, paper)))
        )
        return list({id(paper): paper for paper in same}.values())

    def remember(self, paper: Paper, keys: Iterable[str]) -> None:
        for key in keys:
            self.by_key.setdefault(key, paper)
        if not any(one is paper for one in self.by_title[paper.title_hash][:MAX_NAMESAKES]):
            self.by_title[paper.title_hash].append(paper)

    def replace(self, old: Paper, new: Paper) -> None:
        self.by_key = {key: new if paper is old else paper for key, paper in self.by_key.items()}
        self.by_title[old.title_hash] = [paper for paper in self.by_title[old.title_hash] if paper is not old]


def fold_into(kept: Paper, double: Paper) -> None:
    """Hand everything that names the double, in whichever room, to the kept paper, and delete it."""
    for relation in Paper._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            rows = relation.related_model._default_manager  # type: ignore[union-attr]
            if before_folding := getattr(rows.model, "before_folding", None):
                before_folding(kept, double)
            # Where both have a row for one reader, edition, topic or day, the kept paper's stands.
            for constraint in rows.model._meta.constraints:
                partners = set(constraint.fields) - {"paper"}  # type: ignore[union-attr]
                twins = rows.filter(paper=kept, **{name: models.OuterRef(name) for name in partners})
                rows.filter(models.Exists(twins), paper=double).delete()
            if not (relation.one_to_one and rows.filter(paper=kept).exists()):
                rows.filter(paper=double).update(paper=kept)
    # The double's image has just moved too, unless the kept paper has its own.
    figure = Paper.objects.filter(pk=double.pk).values("figure_details")
    Paper.objects.filter(pk=kept.pk, figure_details__isnull=True).update(figure_details=models.Subquery(figure))
    Paper.objects.filter(pk=double.pk).delete()
    Alias.objects.create(key=double.key, paper=kept)


def _may_be_one(key: str, other: str) -> bool:
    """Whether two keys may be those of one paper.

    Two arXiv ids are two papers, even if both name one journal's DOI. So are two pages of one site.
    """
    if standing_of(key) or standing_of(other):
        return standing_of(key) != standing_of(other)
    return len({_site_of(key), _site_of(other)} - {""}) == 2


def _site_of(key: str) -> str:
    return "pubmed" if pmid_of(key) else key.partition("/")[0] if "/" in key else ""


def _is_other_form(record: PaperRecord, paper: Paper) -> bool:
    """Whether one is a preprint and the other is published. Only some servers' DOIs tell that by themselves."""
    if paper.standing == Paper.Standing.PREPRINT:
        return is_preprint_server(paper.venue) and record.publication is not None and not record.server
    return bool(record.server) and (record.publication is None or record.publication.doi == paper.doi)


def _may_join(record: PaperRecord, paper: Paper) -> bool:
    if standing_of(record.id) == standing_of(paper.key) == 1 and _is_other_form(record, paper):
        return True
    if record.publication:
        doi = record.publication.doi
    else:
        doi = record.id if standing_of(record.id) == 1 and is_doi(record.id) else ""
    return _may_be_one(record.id, paper.key) and not (doi and paper.doi and doi != paper.doi)


def authors_agree(title: str, ours: list[str], theirs: list[str]) -> bool:
    """Whether two lists of authors are alike enough to be those of one paper.

    They are compared by family name and first initial, since one source abbreviates, and a journal's version may add an
    author. More than half of the shorter list must be in the longer. A short title tells little, so it needs the very
    same authors, and at least two.
    """
    first, second = ({_initial_and_family(name) for name in names} for names in (ours, theirs))
    if len(title.split()) < TELLING_TITLE_WORDS:
        return len(first) > 1 and first == second
    return 2 * len(first & second) > min(len(first), len(second))


def _is_in_journal(paper: Paper, journal: str) -> bool:
    return bool(journal) and paper.venue == journal and len(paper.title.split()) >= TELLING_TITLE_WORDS


def _initial_and_family(name: str) -> str:
    given, _, family = name_key(name).rpartition(" ")
    return f"{given[:1]} {family}"
