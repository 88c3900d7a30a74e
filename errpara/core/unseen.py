"""Rows that no user sees while they are being made or deleted, over many transactions."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from django.apps import apps
from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import CASCADE, PROTECT, Manager, ManyToOneRel, Model, QuerySet

from errpara.core.bulk import Row, in_parts
from errpara.core.locks import lock
from evaluation.errors import UserError


class Unseen:
    """The rows that an `unseen` block has made. Their models have a `name` and `is_whole`."""

    def __init__(self, locks: ExitStack) -> None:
        self._locks, self._names = locks, dict[Any, str]()

    def add(self, row: Any) -> None:
        """Save `row` hidden. Its lock tells other processes that it has not been abandoned."""
        name = row.name
        with transaction.atomic():
            hide(row)
            self._locks.enter_context(_hold(row))
        self._names[row] = row.name = name

    def show(self) -> None:
        try:
            with transaction.atomic():
                for row, name in self._names.items():
                    row.name, row.is_whole = name, True
                    row.save(update_fields=["name", "is_whole"])
        except IntegrityError:
            raise UserError(f"The name '{name}' was taken just now. Try again.") from None
        for row in self._names:
            row.refresh_from_db()  # or it would keep related rows as they were while hidden

    def discard(self) -> None:
        with suppress(DatabaseError):  # then the next block does it
            for row in reversed(self._names):
                delete_in_parts(type(row)._base_manager.filter(pk=row.pk))


_block: ContextVar[Unseen | None] = ContextVar("unseen", default=None)


@contextmanager
def unseen() -> Iterator[Unseen]:
    """Make a corpus or a campaign whole or not at all, with no long transaction.

    What the block adds is hidden, with all that belongs to it, until the outermost block ends.
    It is deleted if the block raises, and by a later block if the process is killed.
    """
    if outer := _block.get():
        yield outer
        return
    transaction.on_commit(discard_hidden)
    with ExitStack() as stack:
        block = Unseen(stack)
        stack.callback(_block.reset, _block.set(block))
        try:
            yield block
            block.show()
        except Exception:
            block.discard()
            raise


class WholeRows(Manager[Row]):
    """Leaves out hidden rows, except within an `unseen` block."""

    def get_queryset(self) -> QuerySet[Row]:
        rows = super().get_queryset()
        return rows if _block.get() else rows.filter(is_whole=True)


def hide(row: Any) -> None:
    """Save `row` where no user sees it, under a name that no user can give."""
    row.name, row.is_whole = f"({secrets.token_hex(8)})", False
    row.save()


def discard_hidden() -> None:
    """Delete the hidden rows that no process is filling, with all that belongs to them."""
    for model in (each for each in apps.get_models() if hasattr(each, "is_whole")):
        hidden = model._base_manager.filter(is_whole=False)
        for row in list(hidden):
            with _hold(row) as held:
                if held:
                    delete_in_parts(hidden.filter(pk=row.pk))


def _hold(row: Model) -> AbstractContextManager[bool]:
    return lock(f"unseen/{row._meta.label}/{row.pk}", wait=False)


def delete_in_parts(rows: QuerySet[Any]) -> None:
    """Delete hidden rows in parts, each after all that refers to it, even if that protects it."""
    links = [
        each
        for each in rows.model._meta.get_fields(include_hidden=True)
        if isinstance(each, ManyToOneRel) and each.on_delete in (CASCADE, PROTECT)
    ]
    for ids in in_parts(list(rows.values_list("pk", flat=True))):
        for link in links:
            referring = link.field.model._base_manager
            delete_in_parts(referring.filter(**{f"{link.field.name}__in": ids}))
        rows.model._base_manager.filter(pk__in=ids).delete()
