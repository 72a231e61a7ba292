"""Export papers as BibTeX, and compile every entry with pdflatex and bibtex in a bare article.

python -m benchmarks.bibtex_compiles PAPERS.jsonl.gz
"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from digest.papers.text import clean_text, tex_in
from digest.references.bibtex_export import PaperReference, to_bibtex
from digest.references.tex_writing import checked

# BibTeX's memory is fixed.
ENTRIES_A_RUN = 2_000
_ENTRY = re.compile(r"^@(?:misc|article|inproceedings)\{(.*),", re.MULTILINE)
_ARTICLE = r"\documentclass{article}\begin{document}\nocite{*}\bibliographystyle{%s}\bibliography{all}\end{document}"


def reference_of(row: dict[str, Any]) -> PaperReference:
    names = tuple(name for name in map(clean_text, row["authors"]) if any(map(str.isalnum, name)))
    return PaperReference(
        title=clean_text(row["title"]), tex_title=tex_in(row["title"]), authors=names, year=2026, key=row["id"]
    )


def compile_errors(bibtex: str, style: str = "plain") -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.bib").write_text(bibtex, encoding="utf-8")
        Path(folder, "paper.tex").write_text(_ARTICLE % style, encoding="utf-8")
        latex = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper"]
        for command in (latex, ["bibtex", "paper"], latex):
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
            if run.returncode:
                return re.findall(r"(?m)^!.*\n(?:.*\n){1,4}", run.stdout) or [run.stdout[-2_000:]]
        typeset = Path(folder, "paper.aux").read_text(encoding="utf-8").count(r"\bibcite")
    return [] if typeset == len(_ENTRY.findall(bibtex)) else [f"only {typeset} entries were typeset"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    with gzip.open(parser.parse_args().papers, "rt", encoding="utf-8") as lines:
        references = [reference_of(json.loads(line)) for line in lines]
    keys = {_ENTRY.findall(to_bibtex([reference]))[0].lower() for reference in references}
    in_tex = [reference.tex_title for reference in references if reference.tex_title]
    errors = [
        error
        for start in range(0, len(references), ENTRIES_A_RUN)
        for error in compile_errors(to_bibtex(references[start : start + ENTRIES_A_RUN]))
    ]
    print(*errors, *(f"Exported as plain text: {title}" for title in in_tex if not checked(title)), sep="\n")
    print(f"{len(references):,} entries, {len(keys):,} distinct keys, {len(errors)} errors")
    print(f"{sum(bool(checked(title)) for title in in_tex):,} of {len(in_tex):,} TeX titles are exported as TeX")


if __name__ == "__main__":
    main()
