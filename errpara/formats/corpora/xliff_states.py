"""Who made a target in an XLIFF file, and whether it is finished, as each tool records that."""

import re
from enum import Enum, auto

from errpara.formats.corpora.markup import Element, attribute, name_of
from errpara.formats.corpora.stamps import Stamped
from errpara.formats.corpora.stand_ins import is_copy

_FINISHED = ("", "translated", "reviewed", "final", "signed-off")
_NOT_BEGUN = ("new", "initial", "needs-translation", "needs-l10n", "notstarted", "source")
_BY_MACHINE = re.compile(r"(?<![a-z])n?mt(?![a-z])|machine|automatic-translation")
_IN_DOUBT = re.compile(r"fuzzy|reject|draft|pretranslated|partially")
_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
# States that only a person gives, in XLIFF and in memoQ.
_APPROVED = re.compile(r"final|signed-off|reviewed|proofread|(manually|reviewer\d)confirmed")


class Standing(Enum):
    EMPTY = auto()  # or a copy of the source, or errpara's translation of an earlier source
    COPY = auto()  # of the source, and nobody has said whether it is meant
    MACHINE = auto()
    UNFINISHED = auto()  # fuzzy, rejected or awaiting review: someone's work, but no reference
    FINISHED = auto()


def standing_of(
    source: str,
    text: str,
    stamped: Stamped,
    *,
    holder: Element,
    target: Element | None,
    trados: Element | None,
    is_meant: bool = False,
) -> Standing:
    """Say whether a target is empty, a copy, a machine's, unfinished or finished.

    `holder` is the unit or, in XLIFF 2, the segment. `trados` is Trados's record of it.
    `is_meant` takes a copy of the source for a translation like any other.
    """
    if target is None or not text.strip():
        return Standing.EMPTY
    state = target.get("state") or holder.get("state", "")
    details = [
        state,
        target.get("state-qualifier"),
        holder.get("subState"),
        attribute(holder, "status"),
    ]
    is_finished = state in _FINISHED and (bool(state) or holder.get("approved") != "no")
    # In XLIFF 1.2, errpara leaves its translation to be reviewed. So a person has confirmed it.
    is_confirmed = stamped is not Stamped.NO and target.get("state") == "translated"
    if trados is not None:
        details += [trados.get("conf"), trados.get("origin")]
        is_inexact = trados.get("origin") == "tm" and trados.get("percent", "100") != "100"
        is_confirmed = is_finished = trados.get("conf") in _CONFIRMED and not is_inexact
    said = [each.lower() for each in details if each]
    has_begun = set(said).isdisjoint(_NOT_BEGUN)
    if any("reject" in each for each in said):
        return Standing.UNFINISHED
    # Tools leave the qualifier, which says where the first draft came from.
    is_approved = holder.get("approved") == "yes" or any(map(_APPROVED.fullmatch, said))
    if is_confirmed or (is_approved and has_begun and trados is None):
        return Standing.FINISHED
    if any(map(_BY_MACHINE.search, said)):
        if is_approved or stamped is Stamped.EDITED or is_locked(holder, trados):
            return Standing.UNFINISHED
        return Standing.EMPTY if stamped is Stamped.STALE else Standing.MACHINE
    if is_copy(source, text):
        if not has_begun:
            return Standing.EMPTY
        is_vouched_for = state == "translated" or stamped is not Stamped.NO
        if not (is_meant or is_vouched_for or is_locked(holder, trados)):
            return Standing.COPY
    is_sound = is_finished and "notstarted" not in said and not any(map(_IN_DOUBT.search, said))
    return Standing.FINISHED if is_sound else Standing.UNFINISHED


def is_locked(holder: Element, trados: Element | None) -> bool:
    locks = (attribute(each, "locked") for each in (holder, trados) if each is not None)
    return any(lock.lower() in ("true", "yes", "locked", "1") for lock in locks)


def mark_as_untranslated(*, holder: Element, target: Element) -> None:
    if name_of(holder) == "segment":
        holder.set("state", "initial")
    else:
        target.set("state", "needs-translation")


def mark_as_machines(*, holder: Element, target: Element, trados: Element | None) -> None:
    if trados is not None:
        trados.attrib.update({"conf": "Draft", "origin": "mt"})
        trados.attrib.pop("percent", None)
    elif name_of(holder) == "segment":  # XLIFF 2, where "reviewed" would come next
        holder.attrib.update({"state": "translated", "subState": "errpara:mt-suggestion"})
    else:
        target.attrib.update(
            {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
        )
        if holder.get("approved"):
            holder.set("approved", "no")
