"""The methods of two other recommenders, written from their published settings."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.tasks import Task
from digest.file_ranking.reader_file import FileReader
from digest.ranking.vector_cache import VectorCache


class SvmPerReader:
    """The method of arxiv-sanity-lite: tf-idf, and a linear SVM with every other paper as a negative."""

    def __init__(self, task: Task) -> None:
        papers = [*task.candidates.values(), *task.library.values()]
        vectoriser = TfidfVectorizer(
            ngram_range=(1, 2), max_features=20_000, min_df=5, max_df=0.1, sublinear_tf=True, stop_words="english"
        )
        self.features = vectoriser.fit_transform(f"{p.title} {p.abstract} {' '.join(p.authors)}" for p in papers)
        self.ids = list(task.candidates)
        self.rows = {paper.id: row for row, paper in enumerate(papers)}

    def rank(self, reader: FileReader, top: int) -> list[str]:
        is_liked = np.zeros(self.features.shape[0])
        is_liked[[self.rows[key] for key in reader.liked]] = 1
        svm = LinearSVC(C=0.01, class_weight="balanced", max_iter=10_000, tol=1e-6).fit(self.features, is_liked)
        scores = svm.decision_function(self.features)[: len(self.ids)]
        return [self.ids[row] for row in np.argsort(-scores)[:top]]


class MeanSimilarity:
    """The method of zotero-arxiv-daily: mean embedding similarity to the reader's papers, here equally weighted."""

    def __init__(self, task: Task, cache: VectorCache) -> None:
        self.cache = cache
        self.ids = list(task.candidates)
        self.library, candidates = task.documents
        self.vectors = cache.vectors(candidates).astype(np.float32)

    def rank(self, reader: FileReader, top: int) -> list[str]:
        if reader.liked:
            examples = self.cache.vectors({key: self.library[key] for key in reader.liked})
        else:
            examples = self.cache.encoder().encode(reader.interests)
        scores = self.vectors @ examples.mean(axis=0, dtype=np.float32)
        return [self.ids[row] for row in np.argsort(-scores)[:top]]
