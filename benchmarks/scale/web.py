"""The most memory that `errpara serve` holds while it serves every kind of page."""

import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs, urljoin, urlsplit

import requests
from lxml import html
from openpyxl import Workbook

from benchmarks.results import against
from benchmarks.scratch import scratch_site
from benchmarks.timing import peak_megabytes

TARGET_MEGABYTES = 300
THREADS = 8
USER, PASSWORD = "benchmark", "made-up for this run"
# A closed port on this machine: the platforms' clients load, and reach nobody.
NOWHERE = {
    "AWS_ENDPOINT_URL_MTURK": "http://127.0.0.1:9",
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_MAX_ATTEMPTS": "1",
    "PROLIFIC_URL": "http://127.0.0.1:9/",
    "PROLIFIC_TOKEN": "made-up",
    "ERRPARA_CHANNEL_ATTEMPTS": "1",
}


def peak_memory(*, backup: Path | None = None) -> None:
    """Serve every kind of page of the demo's campaigns, or a backup's, and print the peak memory.

    The database is a scratch one, embedded. Needs Linux.
    """
    variables = {"DJANGO_SUPERUSER_PASSWORD": PASSWORD, "ERRPARA_PUBLIC_URL": "http://127.0.0.1"}
    with scratch_site(**NOWHERE, **variables) as site:
        if backup:
            site.run("restore", "--current", backup)
        else:
            site.run("demo", "--no-serve")
        site.run("createsuperuser", "--no-input", f"--username={USER}", "--email=")
        # With a broker named, `serve` starts no worker, and /readyz loads Redis's client.
        with site.changed(REDIS_URL="redis://127.0.0.1:9").serving("serve") as server:
            visitor = Visitor(server.url)
            for part in tour(visitor):
                print(f"{(peak := peak_megabytes(server.pid)):6.1f} MB after {part}", flush=True)
    print("Responses by status:", dict(sorted(visitor.statuses.items())))
    print(f"Peak over {TARGET_MEGABYTES} MB: {against(peak / TARGET_MEGABYTES, 1)}")
    if peak > TARGET_MEGABYTES or 500 in visitor.statuses:
        sys.exit(1)


class Visitor:
    def __init__(self, url: str) -> None:
        self.url, self.session = url, requests.Session()
        self.statuses: Counter[int] = Counter()
        self.paths: list[str] = []
        self.get("/admin/login/")
        self.post("/admin/login/?next=/admin/", {"username": USER, "password": PASSWORD})

    def get(self, path: str) -> requests.Response:
        response = self.session.get(urljoin(self.url, path))
        self.statuses[response.status_code] += 1
        self.paths.append(path)
        return response

    def post(self, path: str, data: dict[str, str], **files: tuple[str, bytes]) -> None:
        token = {"csrfmiddlewaretoken": self.session.cookies["csrftoken"] or ""}
        response = self.session.post(urljoin(self.url, path), data | token, files=files)
        self.statuses[response.status_code] += 1

    def crawl(self, start: str) -> None:
        """Follow one link of each shape, and for a campaign's pages one for each campaign."""
        waiting, seen = [start], set()
        while waiting:
            response = self.get(waiting.pop())
            if "html" not in response.headers.get("Content-Type", ""):
                continue
            for link in html.fromstring(response.content).xpath("//a/@href"):
                url = urljoin(response.url, link)
                if url.startswith(self.url) and (shape := _shape(url)) not in seen:
                    seen.add(shape)
                    waiting.append(url)


def _shape(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    return re.sub(r"(?<!/campaign)/\d+/", "/0/", parts.path), *sorted(parse_qs(parts.query))[:1]


def workbook() -> bytes:
    book, file = Workbook(), io.BytesIO()
    for row in [("source", "reference"), ("It rains.", "Es regnet.")]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def tour(visitor: Visitor) -> Iterator[str]:
    """Yields the name of each part once it has been served."""
    yield "login"
    visitor.crawl("/admin/")
    yield "admin, reports, HIT previews and exports"

    campaigns = visitor.get("/api/v1/campaigns/").json()["results"]
    for path in visitor.get("/api/v1/schema/").json()["paths"]:
        for campaign in campaigns if path.count("{") == 1 else []:
            visitor.get(path.replace("{name}", campaign["name"]))
    for path in ("/api/v1/docs/", "/readyz"):
        visitor.get(path)
    yield "API and schema"

    for page in [path for path in visitor.paths if path.endswith("/links/") and "admin" in path]:
        for link in set(re.findall(r"/(?:join|work)/[\w-]{20,}/", visitor.get(page).text)):
            visitor.get(link)
            visitor.post(link, {})
    yield "workers' pages"

    corpus = {"name": "upload", "source_language": "en", "target_language": "de"}
    visitor.post("/api/v1/corpora/", corpus, file=("upload.xlsx", workbook()))
    for page in [path for path in visitor.paths if path.endswith("/hire/")][:1]:
        for channel in ("mturk", "prolific"):
            visitor.get(urljoin(page, f"../publish/?channel={channel}"))
    yield "Excel upload and platforms' quotes"

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(visitor.get, [path for path in visitor.paths if "publish/" not in path]))
    yield f"all again, {THREADS} at a time"
