"""The CPU time that each input takes when it is filled with a repeated token, at its limit and at ten times that.

The inputs are found from the site's routes, its forms and the API's description. A redirect is followed, and counts
too. The time for a cell of an uploaded file includes starting its process. A cell that is too long is refused or cut
short. On two threads, the inputs that reach a model take about twice the CPU time.

Any request of a second or more is reported as a fault. That may include the first pasted abstract, which loads code and
data for all the later ones.
"""

import argparse
import csv
import io
import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import django

from benchmarks.tasks import documents, load_papers, open_cache
from digest import environment

if TYPE_CHECKING:
    from benchmarks.input_finder import Asker, Input

SECONDS_AT_THE_LIMIT = 1.0
# The model reads each of twenty interests, which is a second for each.
SECONDS_A_FULL_BOX = 20.0
# For an id or a choice.
FEW_TOKENS = ("9", "a ", "\0")
# "%s" becomes a new word each time, which no cache has seen.
TOKENS = (
    *FEW_TOKENS,
    *("a", " ", "and ", "not ", "no a, ", "I work on ", "the ", "a,", "a. ", "a\n", "(", '"a ', "-", "a@", "10.1000/"),
    *("<i>", "{", "\\a", "$a^", "é", "星 ", "%s ", "%s, ", "-%s ", "model -%s "),
)
# Limits that apply after the door's, to a kind of text or to each line of a box.
FINER_LIMITS = {"text": (300, 2_000, 5_000), "interests": (1_000,), "mutes": (300,)}
LINES = {"interests": 20, "mutes": 100}
LIBRARIES = {
    "BibTeX": ("@article{{a,\n{}}}\n", "{} = {{{}}},\n", ["title", "abstract", "author", "journal", "doi", "year"]),
    "RIS": ("TY  - JOUR\n{}ER  - \n", "{}  - {}\n", ["TI", "AB", "AU", "JO", "DO", "PY"]),
}
LIBRARY_COLUMNS = ["Title", "Abstract", "Authors", "Journal", "DOI", "Year"]

_new_words = ("".join(letters) for length in count(5) for letters in product(ascii_lowercase, repeat=length))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    token: str
    status: int = 0


def filled(token: str, length: int) -> str:
    pieces = (token.replace("%s", next(_new_words)) for _ in count()) if "%s" in token else None
    return ("".join(islice(pieces, length // 5 + 1)) if pieces else token * length)[:length]


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def send(asker: "Asker", one: "Input", token: str, lines: list[str]) -> Cost:
    text = "\n".join(lines)
    path, options = one.path, dict[str, Any]()
    if one.place == "path":
        path = path.replace(f"<{one.name}>", quote(text, safe=""))
        options = {"data": json.dumps(one.others), "content_type": "application/json"} if one.method != "GET" else {}
    elif one.place == "json":
        body = one.others | {one.name: lines if one.is_list else text}
        options = {"data": json.dumps(body), "content_type": "application/json"}
    elif one.place == "form":
        body = one.others | {one.name: text}
        options = {"data": urlencode(body), "content_type": "application/x-www-form-urlencoded"}
    else:
        path += "?" + urlencode(one.others | {one.name: text})
    start = cpu_seconds()
    response = asker.ask(one.method, path, **options)
    return Cost(cpu_seconds() - start, token, response.status_code)


def at_the_limit(asker: "Asker", one: "Input") -> Iterator[Cost]:
    limit = one.limit - len(one.path) if one.place == "path" else one.limit
    for token in TOKENS if one.is_typed else FEW_TOKENS:
        for length in {limit, *FINER_LIMITS.get(one.name, ())}:
            yield send(asker, one, token, [filled(token, length)])


def full_boxes(asker: "Asker", one: "Input") -> Iterator[Cost]:
    """As many lines as the box takes, each at the limit for a line."""
    length = FINER_LIMITS[one.name][0]
    for token in ("and ", "%s ", "model -%s ", "星,"):
        # Lines that are equal would count as one.
        lines = [f"* {next(_new_words)} {filled(token, length)}"[:length] for _ in range(LINES[one.name])]
        yield send(asker, one, token, lines)


def past_the_limit(asker: "Asker", one: "Input") -> Iterator[Cost]:
    from digest.web.input_limits import limit_of

    # A form's own limit may be lower than the door's, and a view may refuse with a message on the next page.
    limit = one.limit if one.place == "json" else max(one.limit, limit_of(one.name))
    for token in ("and ", "9", "(") if one.is_typed else ("9",):
        yield send(asker, one, token, [filled(token, 10 * limit)])


def cells(asker: "Asker", folder: Path) -> Iterator[tuple[str, int, Callable[[list[str]], object]]]:
    """Each kind of cell, its limit, and what imports a file that has a row for each of some texts in that cell."""
    from django.db import transaction

    from accounts.csv_columns import USES, plain_name
    from accounts.csv_layout import MAX_CELL, UnreadableListError
    from accounts.csv_rows import LONGEST_CELLS
    from digest.library.reading_uploads import read_to_the_end
    from digest.library.uploads import accept_upload
    from digest.membership.list_import import import_list
    from digest.references.entries import ABSTRACT_KEPT
    from digest.sources.records import MAX_TITLE

    def as_csv(first: str, filler: str, column: str, texts: list[str]) -> str:
        writer = csv.DictWriter(table := io.StringIO(), list({first: "", column: ""}))
        writer.writeheader()
        writer.writerows({first: filler.format(number), column: text} for number, text in enumerate(texts))
        return table.getvalue()

    def subscribers(use: str, texts: list[str]) -> None:
        (folder / "list.csv").write_text(as_csv("email", "reader{}@example.org", use, texts))
        with suppress(UnreadableListError):
            import_list(folder / "list.csv", confirmed=True, dry_run=True, choices={use: use})

    def library(kind: str, column: str, texts: list[str]) -> None:
        if kind in LIBRARIES:
            entry, line, names = LIBRARIES[kind]
            rows = [{names[0]: f"On knots {number}", column: text} for number, text in enumerate(texts)]
            content = "".join(entry.format("".join(line.format(*cell) for cell in row.items())) for row in rows)
        else:
            content = as_csv("Title", "On knots {}", column, texts)
        with transaction.atomic():
            read_to_the_end(accept_upload(asker.reader, "library", content.encode()), lambda _: None)
            transaction.set_rollback(True)

    for use in USES:
        yield f"subscriber list {use}", LONGEST_CELLS.get(plain_name(use), MAX_CELL), partial(subscribers, use)
    for kind, columns in {**{kind: names for kind, (*_, names) in LIBRARIES.items()}, "CSV": LIBRARY_COLUMNS}.items():
        for column in columns:
            limit = ABSTRACT_KEPT if column == columns[1] else MAX_TITLE
            yield f"library {kind} {column}", limit, partial(library, kind, column)


def cost_of_cells(read: Callable[[list[str]], object], length: int, tokens: list[str]) -> Cost:
    """Starting a child takes longer than most cells, so they share a file unless that proves slow."""
    texts = [filled(token, length) for token in tokens]
    start = cpu_seconds()
    read(texts)
    seconds = cpu_seconds() - start
    if len(tokens) == 1 or seconds < SECONDS_AT_THE_LIMIT:
        return Cost(seconds, tokens[0] if len(tokens) == 1 else "several")
    return max(cost_of_cells(read, length, half) for half in (tokens[::2], tokens[1::2]))


def open_site(arguments: argparse.Namespace, folder: Path) -> None:
    environment.isolate(folder)
    os.environ.update(DJANGO_SETTINGS_MODULE="digest.settings", DATABASE_URL="", DIGEST_SOURCES="none")
    # Nothing that is typed here may reach a real service.
    outside = (
        *("ARXIV_API_URL", "CROSSREF_URL", "OPENALEX_URL", "ZOTERO_URL"),
        *("ARXIV_AUTHORS_URL", "ARXIV_HTML_URL", "ORCID_URL", "EUROPE_PMC_URL", "PUBMED_URL"),
    )
    os.environ.update(dict.fromkeys(outside, "http://127.0.0.1:9"), DIGEST_DEVICE="cpu", SITE_URL="http://localhost")
    django.setup()
    from benchmarks.catalogue import fill
    from digest.plumbing.schema import migrate
    from digest.recommend.pool_cache import warm_up

    migrate()
    records = list(load_papers(arguments.stream).values())[-arguments.papers :]
    vectors = open_cache(arguments.vectors).vectors(documents({one.id: one for one in records}))
    fill(records, vectors, len(records), days=7)
    warm_up()


def report(name: str, limit: int, within: list[Cost], past: list[Cost], allowed: float = SECONDS_AT_THE_LIMIT) -> bool:
    """Whether all is well."""
    faults = [f"{cost.status} for {cost.token!r}" for cost in within + past if cost.status >= 500]
    faults += [f"takes ten times its limit of {cost.token!r}" for cost in past if 0 < cost.status < 400]
    faults += [f"{cost.seconds:.1f} s for {cost.token!r}" for cost in within + past if cost.seconds >= allowed]
    figures = f"{limit:9,} {max(within).seconds:6.2f} {max(past).seconds:6.2f}"
    print(f"{name:90} {figures}  {max(within).token!r:12} {'; '.join(dict.fromkeys(faults))}", flush=True)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", type=Path, required=True, help="weeks of new arXiv papers, as import_papers reads")
    parser.add_argument("--vectors", type=Path, help="a cache of vectors, created or extended as by `rank`")
    parser.add_argument("--papers", type=int, default=6_000)
    parser.add_argument("--only", nargs="+", default=[""], help="the inputs that have one of these in their name")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        open_site(arguments, Path(folder))
        from benchmarks.input_finder import Asker, find_inputs

        asker = Asker()
        # What is loaded once for everybody is not the cost of an input.
        asker.ask("POST", "/preview", data={"interests": "galaxy formaton, ondas gravitacionales, 星系"})
        asker.ask("GET", "/search?q=dark+matter")
        print(f"{'Input':90} {'Limit':>9} {'At it':>6} {'×10':>6}  Slowest token")
        for one in find_inputs(asker):
            if any(part in str(one) for part in arguments.only):
                past = list(past_the_limit(asker, one))
                results.append(report(str(one), one.limit, list(at_the_limit(asker, one)), past))
                if one.name in LINES and one.is_typed:
                    boxes = list(full_boxes(asker, one))
                    results.append(report(f"{one}, every line full", one.limit, boxes, past, SECONDS_A_FULL_BOX))
        # One NUL has the whole file refused.
        tokens = [token for token in TOKENS if token != "\0"]
        for name, limit, read in cells(asker, Path(folder)):
            if any(part in name for part in arguments.only):
                at_it, beyond = (cost_of_cells(read, length, tokens) for length in (limit, 10 * limit))
                results.append(report(name, limit, [at_it], [beyond]))
    print(f"{len(results)} inputs, of which {results.count(False)} have faults.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
