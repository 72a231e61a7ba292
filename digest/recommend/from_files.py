"""Read the files of the `rank` command and rank them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from digest.file_ranking.reader_file import FileReader, read_readers
from digest.papers.text import clean_text
from digest.ranking.documents import Document
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache
from digest.sources.files import read_papers
from digest.sources.identifiers import parse_arxiv_id
from digest.sources.records import PaperRecord

OnProblem = Callable[[str], object]


def document_of(record: PaperRecord) -> Document:
    """The paper with its TeX turned into text, as the catalogue would hold it."""
    return Document(clean_text(record.title) or record.title, clean_text(record.abstract), record.categories)


def read_documents(path: Path, on_problem: OnProblem) -> dict[str, Document]:
    documents: dict[str, Document] = {}
    for page in read_papers(path):
        documents |= {record.id: document_of(record) for record in page.records}
        for problem in page.problems:
            on_problem(f"{path}: {problem}")
    return documents


def rank_files(
    library: Path,
    candidates: Path,
    readers: Path,
    top: int,
    cache: VectorCache,
    on_problem: OnProblem,
    as_digest: bool = False,
    multilingual_model: str = WORDS_ALONE,
) -> Iterator[tuple[FileReader, list[str]]]:
    from digest.file_ranking.file_ranker import FileRanker  # It imports torch, which `rank --help` does not need.

    readers.stat()  # A mistyped path should not show only after the papers are embedded.
    papers = read_documents(library, on_problem), read_documents(candidates, on_problem)
    ranker = FileRanker(*papers, cache, Method(), multilingual_model)

    def find_paper(given: str) -> str | None:
        if given in ranker.papers:
            return given
        parsed = parse_arxiv_id(given)
        return parsed[0] if parsed and parsed[0] in ranker.papers else None

    return ranker.rank(read_readers(readers, find_paper, on_problem), top, as_digest)
