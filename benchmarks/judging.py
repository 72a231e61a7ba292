"""Measure judges against the built-in rule, on a task of typed interests and in the trial that `doctor` holds.

The perfect judge reads the labels, so its figures are a ceiling and no claim about any model. The erring judges give
a random other grade to some share of their answers. They show whether a judge that wins the trial is also better on
the task. With --url and --llm, a real model is measured in their place.

The rule is the stored one, which was fitted on the task. Its cross-validated figures come from `benchmarks.typed`.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import django

from benchmarks.tasks import documents, load_papers
from digest import environment
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.judge_trial import Case, JudgeTrial, read_labels
from digest.file_ranking.reader_file import read_readers
from digest.language_model.chat import Server
from digest.language_model.questions import grade_in, grade_question
from digest.matching.grades import Grade
from digest.ranking.encoder import DEFAULT_MODEL, DEFAULT_MULTILINGUAL_MODEL
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache

SHARES_WRONG = (0.05, 0.1, 0.2, 0.3)
DRAWS = 10

Judge = Callable[[Case], Grade | None]


def erring_judge(share_wrong: float, seed: int) -> Judge:
    chance = random.Random(seed)

    def judge(case: Case) -> Grade:
        is_wrong = chance.random() < share_wrong
        return chance.choice([grade for grade in Grade if grade != case.label]) if is_wrong else case.label

    return judge


def report(name: str, judge: Judge, trial: JudgeTrial) -> None:
    outcome = trial.run(judge, to_the_end=True)
    given = Counter(grade.name.lower() if grade is not None else "unreadable" for _, grade in outcome.answers)
    print(f"{name}: {outcome.of_the_judge!r}, against the rule's {outcome.of_the_rule!r}. {dict(given)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of papers, which stand in for the catalogue")
    parser.add_argument("--task", type=Path, required=True, help="the folder that `benchmarks.typed` takes")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--url", help="a chat interface, such as http://127.0.0.1:11434/v1")
    parser.add_argument("--llm", default="", help="the name of the model there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        environment.isolate(Path(folder))
        os.environ["DJANGO_SETTINGS_MODULE"] = "digest.settings"
        django.setup()
    from digest.doctor.language_model import labelled_trial

    library, week = (documents(load_papers(path)) for path in (arguments.stream, arguments.task / "week.jsonl.gz"))
    cache = VectorCache(arguments.vectors, DEFAULT_MODEL, "cpu")
    ranker = FileRanker(library, week, cache, Method(), DEFAULT_MULTILINGUAL_MODEL)
    readers = list(read_readers(arguments.task / "readers.jsonl", str, print))
    task = JudgeTrial(ranker, readers, read_labels(arguments.task / "truth.jsonl"))
    trial = labelled_trial(DEFAULT_MODEL)
    print(f"{len(task):,} questions in the task, and {len(trial):,} in the trial")
    if arguments.url:
        server = Server(arguments.url, arguments.llm)
        for name, one in (("The trial", trial), ("The task", task)):
            report(name, lambda case: grade_in(server.ask(grade_question(case.subject, case.paper))), one)
        return
    report("The ceiling on the task", lambda case: case.label, task)
    report("The ceiling in the trial", lambda case: case.label, trial)
    for share in SHARES_WRONG:
        wins = sum(trial.run(erring_judge(share, seed)).has_won for seed in range(DRAWS))
        report(f"{share:.0%} wrong, which wins {wins} of {DRAWS} trials", erring_judge(share, 0), task)


if __name__ == "__main__":
    main()
