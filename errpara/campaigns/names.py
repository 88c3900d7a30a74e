"""Names for the campaigns and corpora that a researcher does not name."""

import re
from collections.abc import Iterator
from itertools import count

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus

LONGEST = 90
WORDS_KEPT = 4


def numbered(name: str) -> Iterator[str]:
    return (name[:LONGEST] + f"-{number}" * (number > 1) for number in count(1))


def is_free(name: str) -> bool:
    return not any(model.objects.filter(name=name).exists() for model in (Campaign, Corpus))


def name_after(text: str, *endings: str) -> str:
    """A free name from the first words of a text or a file's name, such as `the-council-met-de`."""
    words = re.findall(r"[^\W_]{1,20}", text.lower())[:WORDS_KEPT] or ["text"]
    return next(filter(is_free, numbered("-".join(filter(None, [*words, *endings])))))
