"""Small seeds cut from real files, and changes to them that leave JSON and XML whole."""

import ast
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import Any

from lxml import etree

SEED_BYTES = 3_000
TEXTS_A_FILE = 60
# Of a list's texts, or of an element's leaves that have one name. Of larger things, one is kept.
ALIKE_KEPT = 2
ODD_VALUES: tuple[object, ...] = (None, True, 0, -1, 10**30, 1.5, float("inf"), "", " ", [], [[]], [None], {}, [{}])
ODD_TEXTS = (
    *" \n\t\0\ud800\ufeff²٣ßİﬃ\u0301\u2028\U000f0000<>&{}[]()$\\\"'%@,;:.-/",
    *("&#0;", "&#xd800;", "&amp;", "%00", "%ff", "0000", "9999", "9" * 30, "0001-01-01", "9999-12-31", "+99:99"),
)

Edit = Callable[[str], str]


def seeds_in(path: Path, takes_text: bool) -> list[bytes]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    seeds = []
    for whole in content.splitlines()[:TEXTS_A_FILE] if ".jsonl" in path.suffixes else [content]:
        texts: list[str] = []
        if (tree := _xml(whole)) is not None:
            texts = list(map(str, tree.itertext()))
            small = etree.tostring(_fewer_elements(tree))
        elif found := _json(whole):
            texts = [holder[key] for holder, key in _places(found) if isinstance(holder[key], str)]
            small = json.dumps(_fewer_items(found)).encode()
        else:
            small = whole[:SEED_BYTES]
        seeds += [_bytes(text) for text in texts if " " in text.strip()][:TEXTS_A_FILE] if takes_text else [small]
    return seeds


def literals_in(paths: Iterable[Path]) -> list[bytes]:
    """The strings in Python files, and their plain dictionaries as JSON."""
    found = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            found.add(_bytes(node.value) if isinstance(node.value, str) else node.value)
        elif isinstance(node, ast.Dict):
            with suppress(ValueError, TypeError):
                found.add(json.dumps(ast.literal_eval(node)).encode())
    return sorted(found)


def changed(content: bytes, edit: Edit, random: Random) -> bytes:
    """With one of its texts edited. Outside JSON and XML, that is the whole."""
    if (tree := _xml(content)) is not None:
        element = random.choice(list(tree.iter(etree.Element)))
        name = random.choice([None, None, None, *element.attrib])
        # lxml refuses what XML cannot spell.
        with suppress(ValueError):
            if name:
                element.set(name, edit(element.get(name, "")))
            else:
                element.text = edit(element.text or "")
            return etree.tostring(tree)
    elif found := _json(content):
        holder, key = random.choice(list(_places(found)))
        holder[key] = edit(holder[key] if isinstance(holder[key], str) else "")
        return json.dumps(found).encode()
    return _bytes(edit(content.decode(errors="replace")))


def reshaped(content: bytes, random: Random) -> bytes:
    """With one value of another type, or one element gone or moved."""
    if (tree := _xml(content)) is not None and len(tree):
        element, other = random.choices(list(tree.iterdescendants(etree.Element)) or [tree], k=2)
        if random.random() < 0.5:
            other.append(deepcopy(element))
        else:
            element.clear()
        return etree.tostring(tree)
    if found := _json(content):
        holder, key = random.choice(list(_places(found)))
        holder[key] = random.choice([*ODD_VALUES, [holder[key]]])
        return json.dumps(found).encode()
    return content


def spliced(text: str, pieces: list[str], random: Random) -> str:
    start = random.choice([0, len(text), random.randint(0, len(text)), random.randint(0, len(text))])
    end = start + random.choice([0, 0, 1, random.randint(0, 12), len(text)])
    new = [random.choice(random.choice([pieces, pieces, ODD_TEXTS])) for _ in range(random.randint(0, 3))]
    return text[:start] + random.choice(["", " "]).join(new) + text[end:]


def repeated(text: str, length: int, random: Random) -> str:
    """With a few of its characters or words repeated to fill `length`, and perhaps without what stood around them."""
    parts = re.findall(random.choice([r"(?s).", r"\w+|\W", r"\S+\s*"]), text) or [random.choice(ODD_TEXTS)]
    start = random.choice([0, random.randrange(len(parts)), random.randrange(len(parts))])
    piece = "".join(parts[start : start + random.randint(1, 4)])
    before, after = (random.choice(["".join(side), "".join(side), ""]) for side in (parts[:start], parts[start:]))
    return before + piece * (length // len(piece)) + (after or "x")


def stretched(content: bytes, length: int, seed: int) -> bytes:
    """The same seed repeats the same piece of it."""
    random = Random(seed)
    return changed(content, lambda text: repeated(text, length, random), random)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _xml(content: bytes) -> etree._Element | None:
    with suppress(etree.XMLSyntaxError):
        if re.match(rb"\s*<(\?xml|rss|feed|rdf|OAI|xml)", content):
            return etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    return None


def _json(content: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        if content.lstrip().startswith((b"[", b"{")):
            return json.loads(content)
    return None


def _places(holder: Any) -> Iterator[tuple[Any, Any]]:
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _fewer_items(value: Any) -> Any:
    if isinstance(value, dict):
        # So many keys are an index of words, and not fields.
        return {key: _fewer_items(one) for key, one in list(value.items())[: ALIKE_KEPT if len(value) > 60 else None]}
    if isinstance(value, list):
        return [_fewer_items(one) for one in value[: ALIKE_KEPT if value and isinstance(value[0], str) else 1]]
    return value[:300] if isinstance(value, str) else value


def _fewer_elements(element: etree._Element) -> etree._Element:
    element.text = element.text and element.text[:600]
    seen: Counter[object] = Counter()
    for child in list(element.iterchildren(etree.Element)):
        seen[child.tag] += 1
        if seen[child.tag] > (1 if len(child) else ALIKE_KEPT):
            element.remove(child)
        else:
            _fewer_elements(child)
    return element
