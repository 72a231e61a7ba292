"""How good the papers are that search gives for a pasted abstract, by experts' grades, among weeks of other papers.

Search gives 100 papers at most, and a graded paper that it does not give comes last. Each abstract is also pasted as
from a PDF, with ligatures and words broken across lines.
"""

import json
import math
import os
import random
import tempfile
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import django

from benchmarks.tasks import documents, load_papers, open_cache, parser_with_data
from digest import environment
from digest.ranking.encoder import DEFAULT_MODEL, WORDS_ALONE

COLUMN = 45
FIRST_PAGE = 10
WORTH_TELLING = 2


def as_from_a_pdf(text: str, chance: random.Random) -> str:
    """The text in a narrow column, with ligatures, and words broken at the ends of lines."""
    lines = textwrap.wrap(text, COLUMN)
    for number in range(len(lines) - 1):
        word, _, rest = lines[number + 1].partition(" ")
        if word.isalpha() and len(word) > 5 and rest and lines[number][-1] != "-" and chance.random() < 0.8:
            cut = chance.randint(3, len(word) - 3)
            lines[number : number + 2] = f"{lines[number]} {word[:cut]}-", f"{word[cut:]} {rest}"
    return "Abstract\n" + "\n".join(lines).replace("fi", "ﬁ").replace("fl", "ﬂ")


def ndcg(ranked: Sequence[str], grades: Mapping[str, int]) -> float:
    """The task's own measure. Papers without a grade are skipped, and graded ones that were not found come last."""

    def gain(order: Sequence[int]) -> float:
        return sum(grade / max(1, math.log2(place)) for place, grade in enumerate(order[: len(order) // 5], 1))

    order = [grades[key] for key in dict.fromkeys([*ranked, *sorted(grades)]) if key in grades]
    return gain(order) / gain(sorted(order, reverse=True))


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--words-alone", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.tasks / "drafts"
    papers = load_papers(folder / "candidates.jsonl.gz") | load_papers(arguments.stream)
    drafts = {row["id"]: row["draft"] for row in map(json.loads, (folder / "readers.jsonl").read_text().splitlines())}
    truth = list(map(json.loads, (folder / "truth.jsonl").read_text().splitlines()))
    with tempfile.TemporaryDirectory() as site:
        environment.isolate(Path(site))
        os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DIGEST_SOURCES="none", DIGEST_DEVICE="cpu")
        os.environ["DIGEST_MODEL"] = WORDS_ALONE if arguments.words_alone else DEFAULT_MODEL
        django.setup()
        from benchmarks.catalogue import fill
        from digest.papers.models import Paper
        from digest.plumbing.schema import migrate
        from digest.recommend.pool_cache import warm_up
        from digest.recommend.related_work import read_draft, related_to

        migrate()
        vectors = open_cache(arguments.vectors).vectors(documents(papers))
        fill(list(papers.values()), vectors[:, :0] if arguments.words_alone else vectors, len(papers), noise=0)
        keys = dict(zip(Paper.objects.order_by("pk").values_list("pk", flat=True), papers, strict=True))
        warm_up()
        chance = random.Random(0)
        ways: dict[str, Callable[[str], str]] = {
            "As written": str,
            "From a PDF": lambda one: as_from_a_pdf(one, chance),
        }
        print(f"{len(drafts)} abstracts, {len(papers):,} papers")
        for name, pasted in ways.items():
            ranked = {
                draft: [keys[pk] for pk in related_to(read_draft(pasted(text))).closeness]
                for draft, text in drafts.items()
            }
            close = {
                (row["id"], key) for row in truth for key, grade in row["grades"].items() if grade >= WORTH_TELLING
            }
            found = [(draft, key) in close for draft, own in ranked.items() for key in own]
            first = [(draft, key) in close for draft, own in ranked.items() for key in own[:FIRST_PAGE]]
            print(
                f"{name}: nDCG {fmean(ndcg(ranked[row['id']], row['grades']) for row in truth):.3f}; "
                f"{sum(found)} of the {len(close)} close papers are found, {sum(first)} on the first page"
            )


if __name__ == "__main__":
    main()
