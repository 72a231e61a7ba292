"""docs/python.md is a promise."""

import inspect
import os
import pkgutil
import re
import subprocess
import sys

from tests.support.processes import ROOT

PAGE = (ROOT / "docs/python.md").read_text()


def test_every_name_exists_and_takes_the_arguments_that_are_shown():
    offered = re.findall(r"`((?:digest|accounts)\.[\w.]+)(?:\((.*?)\))?`", PAGE)
    assert len(offered) > 20
    for name, arguments in offered:
        found = pkgutil.resolve_name(name)
        if arguments:
            inspect.signature(found).bind(**dict.fromkeys(arguments.split(", ")))


def test_every_name_exists_without_the_hook_for_old_imports():
    code = """
import pkgutil, sys, digest, django
sys.meta_path[:] = [finder for finder in sys.meta_path if "old_imports" not in type(finder).__module__]
django.setup()
for name in sys.argv[1:]:
    pkgutil.resolve_name(name)
"""
    names = re.findall(r"`((?:digest|accounts)\.[\w.]+)", PAGE)
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    assert subprocess.run([sys.executable, "-c", code, *names], cwd=ROOT, env=env).returncode == 0


def test_the_example_runs(sample_papers, capsys):
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert lines[0].endswith("(galaxy formation)")
