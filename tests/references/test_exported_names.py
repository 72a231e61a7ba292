import pytest

from digest.references.bibtex_export import PaperReference, to_bibtex
from digest.references.ris_export import to_ris


@pytest.mark.parametrize(
    ("name", "told", "in_ris", "in_bibtex", "key"),
    [
        ("Jo Doe", (), "Doe, Jo", "Jo Doe", "doe"),
        ("Doe, Jo", (), "Doe, Jo", "Doe, Jo", "doe"),
        ("Ugo Di Nodo", (), "Di Nodo, Ugo", "Di Nodo, Ugo", "dinodo"),
        ("K. Van Den Knoop", (), "Van Den Knoop, K.", "Van Den Knoop, K.", "vandenknoop"),
        ("Anne Le Noeud", (), "Le Noeud, Anne", "Le Noeud, Anne", "lenoeud"),
        ("Eva Nudo Lazo", ("Nudo Lazo",), "Nudo Lazo, Eva", "Nudo Lazo, Eva", "lazo"),
        ("Jo Doe Jr.", (), "Doe, Jo, Jr.", "Doe, Jr., Jo", "doe"),
        ("Jo Doe, Jr.", (), "Doe, Jo, Jr.", "Doe, Jr., Jo", "doe"),
        ("Doe, Jr., Jo", (), "Doe, Jo, Jr.", "Doe, Jr., Jo", "doe"),
        ("Doe, Jo, Jr.", (), "Doe, Jo, Jr.", "Doe, Jr., Jo", "doe"),
        ("KNT Collaboration", (), "KNT Collaboration", "{KNT Collaboration}", "kntcollaboration"),
    ],
)
def test_exports_agree_on_the_parts_of_a_name(name, told, in_ris, in_bibtex, key):
    papers = [PaperReference(title="On Knots", authors=(name,), year=2026, key="2601.00001", family_names=told)]
    assert f"AU  - {in_ris}\n" in to_ris(papers)
    assert f"author = {{{in_bibtex}}}," in to_bibtex(papers)
    assert to_bibtex(papers).startswith(f"@misc{{{key}2026knots-")
