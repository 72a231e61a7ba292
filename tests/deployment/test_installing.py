"""The wheel, and the files that an operator copies."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest
import yaml

from benchmarks.servers import eventually, is_listening
from tests.support import missing
from tests.support.processes import ROOT


def test_the_wheel_runs_the_demo_and_the_site_away_from_the_checkout(site, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index"]
    subprocess.run([*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", tmp_path, ROOT], check=True)
    venv.create(home := tmp_path / "venv")
    subprocess.run([*pip, "--python", home / "bin/python", "install", *offline, *tmp_path.glob("*.whl")], check=True)
    # It borrows our dependencies. Their own .pth files, one of which leads to the checkout, are not read.
    next(home.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    site.env = {name: value for name, value in site.env.items() if name != "PYTHONPATH"} | {"DIGEST_SOURCES": "none"}
    assert site.start(home / "bin/python", "-c", f"import digest; assert '{home}' in digest.__file__").wait(60) == 0
    assert site.start(home / "bin/inbox-papers", "demo", "--no-serve").wait(200) == 0, site.log.read_text()
    assert "Matches your interest" in site.log.read_text()

    site.start(home / "bin/inbox-papers", "serve")
    eventually(lambda: is_listening(site.port))
    with httpx.Client(base_url=site.url, trust_env=False, timeout=60, follow_redirects=True) as browser:
        pages = browser.get("/").text + browser.get("/admin/").text
        password = re.search(r"password (\S+) \(shown", site.log.read_text())[1]
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        pages += browser.post("/admin/login/?next=/admin/", data=form).text
        assert "Next send" in pages
        assert '<h2 id="getting-started">' in browser.get("/help").text
        files = set(re.findall(r'"(/static/[^"]+)"', pages))
        assert {"/static/web/site.js", "/static/dashboard/dashboard.css"} < files
        assert {browser.get(path).status_code for path in files} == {200}
        # The site answers before its workers have shown life.
        eventually(lambda: browser.get("/healthz").status_code == 200)


def test_the_example_and_the_reference_list_every_setting():
    source = "".join((ROOT / "digest" / name).read_text() for name in ("settings.py", "environment.py"))
    read = set(re.findall(r'(?:\benv\.\w+|\btext|\bnumber|\baddress)\(\s*"([A-Z_]+)"', source))
    example = set(re.findall(r"^#([A-Z_]+)=", (ROOT / ".env.example").read_text(), re.MULTILINE))
    assert {name for name in example if not name.startswith(("ANYMAIL_", "POSTGRES_"))} == read
    reference = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in read if f"`{name}`" not in reference] == []


def test_every_line_of_the_example_is_understood(site):
    lines = re.findall(r"^#((?!DATABASE_URL)[A-Z_]+=.*)", (ROOT / ".env.example").read_text(), re.MULTILINE)
    site.write(".env", "\n".join(lines))
    site.env = {name: value for name, value in site.env.items() if not any(one.startswith(f"{name}=") for one in lines)}
    code = "from django.conf import settings as s; print(s.FROM_EMAIL, s.SIGNUP_DOMAINS, s.EMAIL_USE_TLS)"
    assert site.run("shell", "-v0", "-c", code).strip() == (
        "Example Lab Papers <papers@example.org> ['example.edu', 'lab.example.org'] True"
    )


@pytest.fixture
def compose(tmp_path):
    for program in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(program[0]) and subprocess.run([*program, "version"], capture_output=True).returncode == 0:
            shutil.copy(ROOT / "compose.yaml", tmp_path)
            command = [*program, "--profile", "gpu", "--profile", "mailpit", "config"]
            env = {"PATH": os.environ["PATH"], "HOME": str(Path.home())}
            return lambda: subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    return missing("Docker Compose is not installed")


def test_the_compose_file_is_valid_and_has_no_default_password(compose, tmp_path):
    for secrets, lacking in (("SECRET_KEY=a", "POSTGRES_PASSWORD"), ("POSTGRES_PASSWORD=b", "SECRET_KEY")):
        (tmp_path / ".env").write_text(secrets)
        assert f"set {lacking} in .env" in compose().stderr
    (tmp_path / ".env").write_text("SECRET_KEY=a\nPOSTGRES_PASSWORD=b\n")
    services = yaml.safe_load(compose().stdout)["services"]
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"setup", "mailpit"}
    assert services["rank-gpu"]["command"] == services["rank"]["command"]
    assert services["rank-gpu"]["environment"] == services["rank"]["environment"] | {"DIGEST_DEVICE": "cuda"}
