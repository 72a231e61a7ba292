"""Made-up papers, and what each database must find among them."""

PAPERS = [
    {"title": "Cats of Schrödinger", "abstract": "A state-of-the-art box.", "authors": ["Zoë Müller", "Wei Li"]},
    {"title": "Attention in transformers", "abstract": "GPT-4.5 has sparse attention.", "authors": ["Ada B. Zhang"]},
    {"title": "Attention", "abstract": "Sparse notes on attention, after Ada Zhang.", "authors": ["Wei Zhang"]},
]
for number, paper in enumerate(PAPERS, 1):
    paper["id"] = f"2603.{number:05}"
CATS, TRANSFORMERS, ATTENTION = (paper["title"] for paper in PAPERS)

SEARCHES = [
    ({"q": "SCHRODINGER"}, [CATS]),
    ({"q": "schrödinger box"}, [CATS]),
    ({"q": "state of the art"}, [CATS]),
    ({"q": "gpt-4.5"}, [TRANSFORMERS]),
    ({"q": "zoe muller"}, [CATS]),
    ({"q": "Müller, Zoë"}, [CATS]),
    ({"q": "Ada Zhang"}, [TRANSFORMERS]),
    ({"q": "attention"}, [ATTENTION, TRANSFORMERS]),
    ({"q": "attention in Transformers."}, [TRANSFORMERS]),
    ({"q": "sparse attention", "exact": 1}, [ATTENTION, TRANSFORMERS]),
    ({"q": "“sparse attention”"}, [TRANSFORMERS]),
    ({"q": '"attention sparse"'}, []),
    ({"q": "cats OR attention"}, [ATTENTION, TRANSFORMERS, CATS]),
    ({"q": "cats* ( ^ \\ ' % : \" & | ! \0"}, []),
    ({"q": "cats ( ^ \\ ' % : & | ! \0"}, [CATS]),
    ({"q": '"" - ² _'}, []),
]
