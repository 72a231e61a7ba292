"""The readers file of the `rank` command: a JSON object a line."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from digest.errors import OperatorError
from digest.ranking.drafts import MAX_DRAFT
from digest.sources.characters import storable

MAX_LINE = 2_000_000
MAX_INTERESTS = 50
MAX_INTEREST_LENGTH = 5_000
MAX_TYPED_LENGTH = 20_000


@dataclass(frozen=True)
class FileReader:
    id: str | int
    interests: Sequence[str] = ()
    liked: Sequence[str] = ()
    disliked: Sequence[str] = ()
    draft: str = ""
    # The text of a sign-up box, whose rows are more interests.
    typed: str = ""


def read_readers(
    path: Path, find_paper: Callable[[str], str | None], on_problem: Callable[[str], object]
) -> Iterator[FileReader]:
    """Yield the file's readers. A broken line or an unknown paper is reported and left out.

    `find_paper` gives the library's id for an id.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise OperatorError(f"{path}: line {number} is longer than {MAX_LINE:,} characters.")
                if not line.strip():
                    continue
                try:
                    reader, unknown = _read_line(line, find_paper)
                except (ValueError, RecursionError) as error:
                    on_problem(f"{path}: line {number} is left out: {error}")
                    continue
                if unknown:
                    on_problem(f"{path}: line {number}: {len(unknown):,} not in the library, such as {unknown[0][:40]}")
                yield reader
    except UnicodeDecodeError as error:
        raise OperatorError(f"{path} is not UTF-8 text. Save it as UTF-8, not compressed.") from error


def _read_line(line: str, find_paper: Callable[[str], str | None]) -> tuple[FileReader, list[str]]:
    try:
        parsed = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg}); write each reader on one line") from None
    row = {key.strip().lower(): value for key, value in parsed.items()} if isinstance(parsed, dict) else {}
    if not isinstance(row.get("id"), str | int):
        raise ValueError("it is not a JSON object with an id")
    typed = "\n".join(_texts(row, "typed"))
    if len(typed) > MAX_TYPED_LENGTH:
        raise ValueError(f"typed may have {MAX_TYPED_LENGTH:,} characters at most")
    interests = list(dict.fromkeys(_texts(row, "interests")))
    if len(interests) > MAX_INTERESTS or any(len(text) > MAX_INTEREST_LENGTH for text in interests):
        raise ValueError(f"a reader may have {MAX_INTERESTS} interests of {MAX_INTEREST_LENGTH:,} characters at most")
    liked, disliked = ({given: find_paper(given) for given in _texts(row, name)} for name in ("liked", "disliked"))
    unknown = [given for given, found in (liked | disliked).items() if found is None]
    draft = " ".join(_texts(row, "draft"))
    if len(draft) > MAX_DRAFT:
        raise ValueError(f"a draft may have {MAX_DRAFT:,} characters at most")
    if draft and (interests or typed or liked or disliked):
        raise ValueError("a draft is ranked alone; put it on a line of its own")
    likes, dislikes = ([key for key in own.values() if key] for own in (liked, disliked))
    return FileReader(row["id"], interests, likes, dislikes, draft, typed), unknown


def _texts(row: dict[str, Any], name: str) -> list[str]:
    values = row.get(name) or []
    values = [values] if isinstance(values, str) else values
    if not isinstance(values, list) or not all(type(value) in (str, int) for value in values):
        raise ValueError(f"{name} is not a list of texts")
    return [text for value in values if (text := storable(str(value)).strip())]
