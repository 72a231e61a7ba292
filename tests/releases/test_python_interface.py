"""docs/python.md is a promise."""

import inspect
import pkgutil
import re

from tests.support.processes import ROOT

PAGE = (ROOT / "docs/python.md").read_text()


def test_every_name_exists_and_takes_the_arguments_that_are_shown():
    offered = re.findall(r"`((?:digest|accounts)\.[\w.]+)(?:\((.*?)\))?`", PAGE)
    assert len(offered) > 20
    for name, arguments in offered:
        found = pkgutil.resolve_name(name)
        if arguments:
            inspect.signature(found).bind(**dict.fromkeys(arguments.split(", ")))


def test_the_example_runs(sample_papers, capsys):
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert lines[0].endswith("(galaxy formation)")
