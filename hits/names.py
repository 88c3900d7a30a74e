"""Telling that two spellings are one name, or one text."""

import re
from contextlib import suppress
from functools import lru_cache

from django.db.models import Q

from hits import sql
from hits.kinds.fields import visible
from hits.models import Project, Worker

# Those in which spreadsheets save, and as which such a file is misread.
ENCODINGS = [
    *("utf-8", "latin-1", "iso8859-2", "iso8859-5", "koi8-r", "mac-roman", "cp874"),
    *(f"cp{number}" for number in range(1250, 1259)),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
]
# Misread, these bytes become spaces or control characters, and may be trimmed away.
_FRAIL = re.compile(rb"[\s\x81\x85\x8d\x8f\x90\x9d\xa0]")
_LOOKALIKES = str.maketrans({"’": "'", "ʼ": "'", "ı": "i", "\N{COMBINING DOT ABOVE}": ""})
_EMAIL = re.compile(r"(?<![\w.+-])\w[\w.+'-]*@[\w-]+(?:\.[\w-]+)*")


def name_key(name: str) -> str:
    return visible(visible(name).translate(_LOOKALIKES))


@lru_cache(maxsize=16384)
def contact_keys(contact: str) -> frozenset[str]:
    """The email addresses in `contact` and the name beside them, however they are set out."""
    key = name_key(contact)
    name = " ".join(re.sub(r"[,;:<>()]", " ", _EMAIL.sub("", key)).split()).strip(" -./")
    addresses = (re.sub(r"\+.*@", "@", each) for each in _EMAIL.findall(key))
    return frozenset({name, *addresses} - {""})


def is_taken(project: Project, contact: str) -> bool:
    """Whether a worker has this email address or, if `contact` holds none, this name."""
    keys = contact_keys(contact)
    keys = frozenset(each for each in keys if "@" in each) or keys
    # Someone who was carried over may join again, since `selves` then knows them.
    here = Q(carried_from=None) | Q(assignments__isnull=False)
    names = project.workers.filter(here).values_list("note", "external_id")
    return any(keys & _keys(*each) for each in names.iterator())


def _keys(note: str, external_id: str) -> frozenset[str]:
    return contact_keys(note) | contact_keys(external_id)


def selves(worker: Worker) -> list[int]:
    """The ids of `worker`, and of those who go by their name or email address elsewhere.

    Two workers of one channel are two people, unless one came by the open link or was carried over.
    """
    ids = [worker.pk] if worker.pk else []
    if keys := _keys(worker.note, worker.external_id):
        rows = sql.names_beside(worker)
        ids += [pk for pk, note, external_id in rows if keys & _keys(note, external_id)]
    return ids


def may_be_one(first: Worker, second: Worker) -> bool:
    """Whether one is among the other's `selves`, or came by the open link from their address."""
    is_doubted = first.is_stranger or second.is_stranger
    if first == second or (is_doubted and first.origin and first.origin == second.origin):
        return True
    shared = _keys(first.note, first.external_id) & _keys(second.note, second.external_id)
    is_carried = bool(first.carried_from_id or second.carried_from_id)
    return bool(shared) and (is_doubted or is_carried or first.channel != second.channel)


def garbles(text: str, sound: str) -> bool:
    """Whether `text` is what another encoding makes of `sound` in UTF-8. That is never chance."""
    return is_misreading(text, sound) and _spellings(sound)["utf-8"] in _spellings(text).values()


def mends(new: str, old: str) -> bool:
    return is_misreading(new, old) and not garbles(new, old)


def is_misreading(first: str, second: str) -> bool:
    """Whether both are the same bytes, read in different encodings."""
    ours, theirs = _spellings(first), _spellings(second)
    is_alike = any(theirs.get(encoding) == data for encoding, data in ours.items())
    return not is_alike and not set(ours.values()).isdisjoint(theirs.values())


def find_worker(project: Project, name: str) -> Worker | None:
    workers, key = project.workers.filter(channel="files").exclude(external_id=""), name_key(name)
    same = next((each for each in workers if name_key(each.external_id) == key), None)
    if same or name.isascii():
        return same
    pairs = ((each, each.external_id) for each in workers)
    return next((each for each, old in pairs if garbles(old, name) or garbles(name, old)), None)


def named_worker(project: Project, name: str) -> Worker:
    """The worker whom files call `name`, made if need be."""
    return (
        find_worker(project, name)
        or project.workers.get_or_create(channel="files", external_id=name)[0]
    )


@lru_cache(maxsize=1024)
def _spellings(text: str) -> dict[str, bytes]:
    kept, spellings = re.sub(r"[\x81\x8d\x8f\x90\x9d]", "", text), {}
    for encoding in ENCODINGS:
        with suppress(UnicodeError):
            spellings[encoding] = _FRAIL.sub(b"", kept.encode(encoding))
    return spellings
