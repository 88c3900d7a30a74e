"""A whole study through errpara's API. It needs only `requests`, and a running `errpara serve`.

export ERRPARA_TOKEN=$(errpara token)
python docs/study.py pilot news.en news.de --source-lang en --target-lang de --crowd simulated
"""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import Any

import requests

SITE = os.environ.get("ERRPARA_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")


def call(method: str, path: str, **options: Any) -> requests.Response:
    headers = {"Authorization": f"Token {os.environ['ERRPARA_TOKEN']}"}
    url = f"{SITE}/api/v1/{path}"
    response = requests.request(method, url, headers=headers, timeout=300, **options)
    if not response.ok:
        sys.exit(f"{method} {path}: {response.json()['detail']}")
    return response


def set_up(options: argparse.Namespace) -> None:
    languages = {"source_language": options.source_lang, "target_language": options.target_lang}
    files = {"file": options.source, "references": options.reference}
    uploads = {field: (path.name, path.read_bytes()) for field, path in files.items() if path}
    call("POST", "corpora/", data={"name": options.name, **languages}, files=uploads)
    settings = {"engine": options.engine, "parser": options.parser, "budget": options.budget}
    call("POST", "campaigns/", json={"name": options.name, "corpus": options.name, **settings})


def bring_in_workers(campaign: str, crowd: str) -> None:
    if crowd == "simulated":
        call("POST", f"{campaign}/simulate/")
    elif crowd == "prolific":
        quote = call("GET", f"{campaign}/quote/", params={"channel": crowd}).json()
        if quote["lines"]:
            print(f"Publishing for {quote['total']} {quote['currency']}.", *quote["warnings"])
            call(
                "POST", f"{campaign}/publish/", json={"channel": crowd, "max_total": quote["total"]}
            )
    elif not call("GET", f"{campaign}/links/").json()["results"]:
        for link in call("POST", f"{campaign}/links/", json={"count": 2}).json()["results"]:
            print("Send to an annotator:", link["url"])


def run(campaign: str, crowd: str) -> None:
    for charge in call("GET", f"{campaign}/characters/").json():
        print(f"About {charge['characters']:,} characters go to {charge['engine']}.")
    call("POST", f"{campaign}/start/")
    while (progress := call("GET", f"{campaign}/progress/").json())["state"] == "running":
        if progress["open_slots"]:
            bring_in_workers(campaign, crowd)
        time.sleep(1)
    if progress["state"] != "finished":
        sys.exit(f"The campaign is {progress['state']}. {progress['problem']}")
    call("POST", f"{campaign}/approve/")


def save_results(campaign: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "translations.txt").write_bytes(call("GET", f"{campaign}/delivery/").content)
    for path in ("sentences.csv", "improvements.csv", "exports/best.tmx", "exports/dataset.zip"):
        (folder / Path(path).name).write_bytes(call("GET", f"{campaign}/{path}").content)
    report = call("GET", f"{campaign}/report/").json()
    print("Simulated crowd." if report["simulated"] else "", f"The files are in {folder}/.")
    print(f"Translations changed: {report['delivery']['changed']}.")
    if scores := report["all_sentences"]:
        for system in ("baseline", "delivered", "oracle"):
            print(f"TER of the {system}: {scores[system]['ter']['value']:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run a whole study through the API.")
    parser.add_argument("name")
    parser.add_argument("source", type=Path)
    parser.add_argument("reference", type=Path, nargs="?", help="for scores")
    parser.add_argument("--source-lang", required=True)
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--engine", default="")
    parser.add_argument("--parser", default="")
    parser.add_argument("--budget", default="20.00", help="the most to spend (default: 20.00)")
    parser.add_argument("--crowd", choices=["links", "prolific", "simulated"], default="links")
    options = parser.parse_args()
    set_up(options)
    run(f"campaigns/{options.name}", options.crowd)
    save_results(f"campaigns/{options.name}", Path(options.name))


if __name__ == "__main__":
    main()
