"""How long a rater waits for a document, here and in Pearmut."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.data import read_lines
from benchmarks.results import print_table
from benchmarks.scratch import scratch_site
from evaluation.text.ranges import Range
from hits.kinds import Content, choose, edit, mark, paraphrase, rating, screen, verify, writing
from hits.models import Project
from hits.offers import post_hit

ANSWER = """() => {
  const enter = (field, value) => {
    field.value = value;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  };
  document.querySelectorAll("input[type=range]").forEach((slider) => enter(slider, 40));
  for (const item of document.querySelectorAll("#hit [data-item]")) {
    const box = item.querySelector("textarea");
    if (box) enter(box, `Well, ${item.querySelector(".sentence").textContent}`);
    else item.querySelector("[type=radio], [type=checkbox]")?.click();
  }
}"""
SHOWN = """([selector, before]) => {
  const text = document.querySelector(selector)?.textContent;
  return text && text !== before && text;
}"""
SUBMIT = "#hit .actions > button"
READY = "#hit:has([data-state]) .sentence"  # the page's script sets that state last of all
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
    task = task_of(source, output, documents, segments)
    with errpara(task) as own, pearmut(task, python) as peer, chromium() as browser:
        times = medians(browser, [own, peer], documents)
    print_table(
        {"Step": label, **beside(times[own][step], times[peer][step])}
        for step, label in enumerate(["Load a document", "Submit it, until the next shows"])
    )


def kinds(source: Path, output: Path, python: Path, *, documents: int = 5, items: int = 10) -> None:
    """Time Submit for a kind of HIT of each layout, beside Pearmut's for an ESA document.

    The arguments are those of `speed documents`.
    """
    task = task_of(source, output, documents, items)
    with scratch_site() as site:
        site.run("migrate")
        links = site.call(post_hits, task)
        with site.serving("serve") as server, pearmut(task, python) as peer, chromium() as browser:
            tools = {kind: Tool(server.url + link, READY, SUBMIT) for kind, link in links.items()}
            times = medians(browser, [*tools.values(), peer], documents)
    print_table({"Kind": k, **beside(times[tool][1], times[peer][1])} for k, tool in tools.items())


def task_of(source: Path, output: Path, documents: int, segments: int) -> Documents:
    pairs = list(zip(read_lines(source), read_lines(output), strict=False))
    return [pairs[at * segments : (at + 1) * segments] for at in range(documents + 2)]


def beside(own: float, peer: float) -> dict[str, str]:
    return {"errpara": f"{own:.0f} ms", "Pearmut": f"{peer:.0f} ms", "Ratio": f"{own / peer:.2f}"}


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def medians(browser: Browser, tools: list[Tool], documents: int) -> dict[Tool, list[float]]:
    """Each tool's milliseconds for the two steps of a turn."""
    pages = {tool: browser.new_context().new_page() for tool in tools}
    for tool, page in pages.items():
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(tool.url)
        if tool.submit == SUBMIT:
            page.get_by_role("button", name="Start").click()
            page.wait_for_selector("#hit", state="attached")
    # In turns, so that a busy machine slows all alike. The first warms them up.
    turns = [{t: turn(pages[t], t) for t in tools} for _ in range(documents + 1)][1:]
    return {t: [1000 * median(each[t][step] for each in turns) for step in (0, 1)] for t in tools}


def post_hits(documents: Documents) -> dict[str, str]:
    """Post a HIT of each kind for each document, and return a worker's link for each kind."""
    contents: dict[str, Callable[[str, str], Content]] = {
        "edit": lambda a, b: edit.content(original=a, draft=a, spans=[Range(0, a.find(" "))]),
        "paraphrase": lambda a, b: paraphrase.content(before=a[:9], span=a[9:15], after=a[15:]),
        "verify": lambda a, b: verify.content(original=a, before="", change="So ", after=a),
        "mark": lambda a, b: mark.content(text=b),
        "choose": lambda a, b: choose.content(options=[b, b.lower(), a]),
        "screen": lambda a, b: screen.content(text=a),
        "post-edit": lambda a, b: writing.content(source=a, draft=b),
        "adequacy": lambda a, b: rating.content(a=a, b=b, shows_number=False),
    }
    links = {}
    for kind, content in contents.items():
        project = Project.objects.create(name=kind, status=Project.Status.OPEN)
        batch = project.batches.create(kind=kind, language="en", reward=Decimal(1), minutes=30)
        for document in documents:
            post_hit(batch=batch, contents=[content(*pair) for pair in document], slots=1)
        links[kind] = project.workers.create().link
    return links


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
            yield Tool(server.url + link, "#hit [data-words]:has(span)", SUBMIT)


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
    page.evaluate(ANSWER)
    time.sleep(0.3)
    started = time.perf_counter()
    page.locator(tool.submit).dispatch_event("click")
    page.wait_for_function(SHOWN, arg=[tool.translation, shown])
    return loaded, time.perf_counter() - started
