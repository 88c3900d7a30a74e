"""What the readers and writers of XML share."""

import re
from typing import Any

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SAFE_PARSING: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}

FORMAT_OF_ROOT = {
    **dict.fromkeys(("mteval", "srcset", "refset", "tstset"), "sgml"),
    "dataset": "xml",
    "tmx": "tmx",
    "xliff": "xliff",
    "resources": "android",
    "TS": "qt",
}

# XML 1.0 has no way to write these, not even as references.
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    return ILLEGAL.sub("\N{REPLACEMENT CHARACTER}", text)


def safe_parser() -> Any:
    from lxml import etree  # slow to import, and most files are not XML

    return etree.XMLParser(**SAFE_PARSING)
