"""Rebuilds language_names.json.gz: python evaluation/data/build_language_names.py

The names are those of the package language-data (MIT), which takes them from Unicode's CLDR, the
IANA registry and Wiktionary.
"""

import gzip
import json
from pathlib import Path

from language_data.name_data import CODE_TO_NAMES

if __name__ == "__main__":
    english = {code: names["en"] for code, names in CODE_TO_NAMES.items() if "en" in names}
    text = json.dumps(english, ensure_ascii=False, indent=0, sort_keys=True)
    Path(__file__).with_name("language_names.json.gz").write_bytes(
        gzip.compress(text.encode(), mtime=0)
    )
