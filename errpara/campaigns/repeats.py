"""Makes a request that is sent twice act once. The admin and the API send every write here."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.datastructures import MultiValueDict
from django.utils.html import conditional_escape
from django.utils.safestring import mark_safe

from errpara.campaigns.models import Receipt
from errpara.core.locks import lock
from evaluation.errors import UserError

KEPT_FOR = timedelta(days=1)
WHILE_UNDER_WAY = timedelta(0)

Reply = TypeVar("Reply")


def act_once(
    request: HttpRequest,
    content: Any,
    *,
    within: timedelta,
    act: Callable[[], Reply],
    pack: Callable[[Reply], Any],
    unpack: Callable[[Any], Reply],
) -> Reply:
    """Call `act`, or repeat its reply if this user sent the same request `within` this time.

    `pack` turns a reply into JSON, or into None if the request may be tried again.
    """
    arrived = timezone.now()
    whole = [request.user.pk, request.method, request.get_full_path(), content]
    text = json.dumps(whole, sort_keys=True, default=_file_digest)
    digest = salted_hmac("repeats", text, algorithm="sha256").hexdigest()
    # Beside SQLite each name is a file, so there are few of them.
    with lock(f"request/{digest[:3]}", wait=True):
        receipts = Receipt.objects.filter(digest=digest)
        if earlier := receipts.filter(sent_at__gte=arrived - within).first():
            if not earlier.reply:
                raise UserError(
                    "This was cut short, and may have been done. Check before you repeat it."
                )
            return unpack(earlier.reply)
        Receipt.objects.filter(Q(digest=digest) | Q(sent_at__lt=arrived - KEPT_FOR)).delete()
        # Left with no reply if the process dies, or loses the database, as it acts.
        Receipt.objects.create(digest=digest, reply={}, sent_at=arrived)
        try:
            reply = act()
        except DatabaseError:
            raise
        except Exception:
            receipts.delete()
            raise
        if (packed := pack(reply)) is None:
            receipts.delete()
        else:
            receipts.update(reply=packed, sent_at=timezone.now())
        return reply


def submit_once(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Act once on a page's form. Its CSRF token tells one drawing of the page from another."""

    def pack(response: HttpResponseBase) -> Any:
        if not isinstance(response, HttpResponseRedirect):
            return None
        return {"url": response.url, "messages": _unread(request)}

    def unpack(packed: Any) -> HttpResponseBase:
        # After a double click, the browser never sees the first reply.
        unread = _unread(request)
        for level, text in packed["messages"]:
            if (level, text) not in unread:
                messages.add_message(request, level, mark_safe(text))
        return HttpResponseRedirect(packed["url"])

    within = KEPT_FOR if "csrfmiddlewaretoken" in request.POST else WHILE_UNDER_WAY
    content = [plain(request.POST), plain(request.FILES)]
    return act_once(request, content, within=within, act=view, pack=pack, unpack=unpack)


def _unread(request: HttpRequest) -> list[tuple[int, str]]:
    storage: Any = messages.get_messages(request)
    said = [(each.level, str(conditional_escape(each.message))) for each in storage]
    storage.used = False
    return said


def plain(data: Any) -> Any:
    return dict(data.lists()) if isinstance(data, MultiValueDict) else data


def _file_digest(file: "UploadedFile[bytes]") -> list[str | None]:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return [file.name, digest.hexdigest()]
