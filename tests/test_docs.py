import io
import os
import re
import shutil
import subprocess
import sys
from gettext import GNUTranslations
from pathlib import Path

import pytest
from django.core.management import call_command
from translate.storage.po import pofile

from tests.parts import need

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_of_settings_is_current():
    call_command("settings", stdout=(printed := io.StringIO()))
    assert (ROOT / "docs/reference/settings.md").read_text() == printed.getvalue()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    for path in re.findall(r"`((?:errpara|hits|evaluation|tests|benchmarks)/[\w/.]*)`", text):
        assert (ROOT / path).exists(), path


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_run_as_written(page, tmp_path):
    need(shutil.which("apertium"), "Apertium")
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    (tmp_path / "posts.en").write_text("The council put off the vote.\n\nWe walked out.\nBye.\n")
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DJANGO_SETTINGS_MODULE": "errpara.settings",
        "ERRPARA_HOME": str(tmp_path / "home"),
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    source, delivered = ((tmp_path / name).read_text() for name in ("posts.en", "posts.es"))
    assert [*map(bool, delivered.splitlines())] == [*map(bool, source.splitlines())]
    assert "consejo" in delivered.lower()


@pytest.mark.parametrize(
    "catalogue", sorted(ROOT.glob("locale/*/*/*.po")), ids=lambda p: p.parts[-3]
)
def test_each_translation_is_whole_and_compiled(catalogue):
    units = [unit for unit in pofile.parsefile(str(catalogue)).units if not unit.isheader()]
    with catalogue.with_suffix(".mo").open("rb") as stream:
        compiled = GNUTranslations(stream)
    for unit in units:
        assert unit.istranslated(), unit.source
        assert unit.hasplural() or compiled.gettext(str(unit.source)) == str(unit.target)
    templates = [*ROOT.glob("templates/hits/*.html"), *ROOT.glob("hits/kinds/**/*.html")]
    used = {m for each in templates for m in re.findall(r'{% translate "(.*?)"', each.read_text())}
    assert used <= {str(unit.source) for unit in units}
