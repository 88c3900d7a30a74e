"""How long a rater waits for a document, here and in Pearmut."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from benchmarks.data import read_lines
from benchmarks.results import print_table
from benchmarks.scratch import scratch_site

SET_SLIDERS = """() => document.querySelectorAll("input[type=range]").forEach((slider) => {
  slider.value = 70;
  for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
})"""
SHOWN = """([selector, before]) => {
  const text = document.querySelector(selector)?.textContent;
  return text && text !== before && text;
}"""
Documents = list[list[tuple[str, str]]]


class Tool(NamedTuple):
    url: str
    translation: str  # selectors
    submit: str


def waits(
    source: Path, output: Path, python: Path, *, documents: int = 20, segments: int = 10
) -> None:
    """Time loading and submitting an ESA document in Chromium, beside Pearmut.

    SOURCE is English and OUTPUT its Spanish, a segment a line. PYTHON is that of an environment
    with Pearmut. The figures are medians.
    """
    pairs = list(zip(read_lines(source), read_lines(output), strict=False))
    task = [pairs[at * segments : (at + 1) * segments] for at in range(documents + 2)]
    with errpara(task) as first, pearmut(task, python) as second, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = {tool: browser.new_context().new_page() for tool in (first, second)}
        for tool, page in pages.items():
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(tool.url)
        pages[first].get_by_role("button", name="Start").click()
        pages[first].wait_for_selector("#hit", state="attached")
        # In turns, so that a busy machine slows both alike. The first warms them up.
        turns = [[turn(pages[t], t) for t in pages] for _ in range(documents + 1)][1:]
    print_table(
        {
            "Step": label,
            "errpara": f"{own:.0f} ms",
            "Pearmut": f"{peer:.0f} ms",
            "Ratio": f"{own / peer:.2f}",
        }
        for step, label in enumerate(["Load a document", "Submit it, until the next shows"])
        for own, peer in [[1000 * median(each[side][step] for each in turns) for side in (0, 1)]]
    )


@contextmanager
def errpara(documents: Documents) -> Iterator[Tool]:
    rows = (
        {"document": f"d{number}", "text": source, "outputs": {"A": output}}
        for number, document in enumerate(documents)
        for source, output in document
    )
    with scratch_site() as site:
        corpus, settings = site.home / "c.jsonl", site.home / "c.toml"
        corpus.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        settings.write_text(f"ratings_per_hit = {len(documents[0])}\ncontrols_per_hit = 0")
        site.run("corpus", "import", "c", corpus, "--source-lang=en", "--target-lang=es")
        site.run("campaign", "create", "c", "--corpus=c", "--preset=systems", "--config", settings)
        site.run("campaign", "run", "c")
        link = "/work/" + site.run("campaign", "links", "c").partition("/work/")[2].strip()
        with site.serving("serve") as server:
            yield Tool(server.url + link, "#hit [data-words]:has(span)", "#hit .actions .primary")


@contextmanager
def pearmut(documents: Documents, python: Path) -> Iterator[Tool]:
    task = [[{"src": source, "tgt": {"A": text}} for source, text in each] for each in documents]
    info = {"assignment": "task-based", "protocol": "ESA", "users": ["u"]}
    campaign, python = {"info": info, "campaign_id": "c", "data": [task]}, python.absolute()
    with scratch_site() as site:
        (site.home / "c.json").write_text(json.dumps(campaign))
        subprocess.check_output([python.with_name("pearmut"), "add", "c.json"], cwd=site.home)
        site.program = [python, "-m", "uvicorn"]
        with site.serving("pearmut.app:app", cwd=site.home, stderr=subprocess.DEVNULL) as server:
            url = f"{server.url}/annotate?campaign_id=c&user_id=u"
            yield Tool(url, ".output_tgt", "#button_next")


def turn(page: Page, tool: Tool) -> tuple[float, float]:
    """Seconds to load the document afresh, and from Submit until the next one shows."""
    started = time.perf_counter()
    page.goto(page.url.partition("?after")[0], wait_until="commit")
    shown = page.wait_for_function(SHOWN, arg=[tool.translation, ""]).json_value()
    loaded = time.perf_counter() - started
    page.evaluate(SET_SLIDERS)
    time.sleep(0.3)
    started = time.perf_counter()
    page.locator(tool.submit).dispatch_event("click")
    page.wait_for_function(SHOWN, arg=[tool.translation, shown])
    return loaded, time.perf_counter() - started
