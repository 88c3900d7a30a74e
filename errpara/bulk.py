from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Model


@transaction.atomic
def save_all(rows: Iterable[Model], fields: Sequence[str]) -> None:
    """Store `fields` of each row that still exists, all or nothing.

    bulk_update() builds a CASE for every value, which takes longer than these small statements.
    """
    for row in rows:
        values = {field: getattr(row, field) for field in fields}
        type(row)._base_manager.filter(pk=row.pk).update(**values)
