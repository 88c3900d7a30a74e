"""The statements of a worker's cycle, in plain SQL that both databases take.

The ORM takes several times as long to build one of these as the database takes to run it. A
condition is SQL about the HIT `h`. It holds only whole numbers and constants of the code, and all
other values go as parameters. `matching` lets the ORM use one, so that no rule is written twice.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import ROUND_DOWN, Decimal
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.expressions import RawSQL
from django.utils import timezone

from hits.amounts import CENT, ZERO, to_cents
from hits.models import HIT, Assignment, Batch, Item, Project, Worker

Row = TypeVar("Row", bound=models.Model)
Status = Assignment.Status


class Totals(NamedTuple):
    """What a worker has done so far, as the page of one of their turns shows it."""

    done: int
    earned: Decimal
    is_first_of_kind: bool


def find_turn(pk: int, token: str) -> Assignment | None:
    """Find a link worker's turn, with its HIT, batch, worker and project."""
    if pk > models.BigIntegerField.MAX_BIGINT:
        return None
    statement = f"""
        SELECT {_columns(a=Assignment, h=HIT, b=Batch, w=Worker, p=Project)}
        FROM hits_assignment a
        JOIN hits_hit h ON h.id = a.hit_id JOIN hits_batch b ON b.id = h.batch_id
        JOIN hits_worker w ON w.id = a.worker_id JOIN hits_project p ON p.id = w.project_id
        WHERE a.id = %s AND w.token = %s AND a.listing_id IS NULL"""
    for row in _select(statement, pk, token):
        turn = _read(Assignment, row)
        turn.hit = _read(HIT, row)
        turn.hit.batch = _read(Batch, row)
        turn.worker = _read_worker(row)
        return turn
    return None


def totals(turn: Assignment) -> Totals:
    """Count as `earning()` does. Approved work and bonuses are in the ledger; the rest is not."""
    statement = f"""
        SELECT COUNT(*), SUM(CASE WHEN decision = 'pending' THEN reward END),
            (SELECT SUM(p.amount) FROM hits_payment p
                JOIN hits_assignment a ON a.id = p.assignment_id
                WHERE a.worker_id = %s AND p.status <> 'cancelled'),
            EXISTS (SELECT 1 FROM hits_assignment a JOIN hits_hit h ON h.id = a.hit_id
                WHERE a.worker_id = %s AND a.submitted_at IS NOT NULL AND h.batch_id = %s)
        FROM hits_assignment
        WHERE worker_id = %s AND NOT %s AND status IN {_listed(Assignment.HANDED_IN)}
            AND (status = 'submitted' OR cost > 0) AND decision <> 'rejected'"""
    pk, is_simulated = turn.worker_id, turn.worker.is_simulated
    [(done, *sums, has_done_kind)] = _select(statement, pk, pk, turn.hit.batch_id, pk, is_simulated)
    earned = sum((Decimal(amount or 0) for amount in sums), ZERO)
    return Totals(done, to_cents(earned), not has_done_kind)


def items_of(hit: HIT) -> list[Item]:
    statement = f"SELECT {_columns(i=Item)} FROM hits_item i WHERE hit_id = %s ORDER BY position"
    return [_read(Item, row, hit=hit) for row in _select(statement, hit.pk)]


def batches_of(project: Project) -> list[Batch]:
    statement = f"SELECT {_columns(b=Batch)} FROM hits_batch b WHERE project_id = %s ORDER BY id"
    return [_read(Batch, row, project=project) for row in _select(statement, project.pk)]


def names_beside(worker: Worker) -> list[Iterator[Any]]:
    """The id, note and external id of each named worker who could be this one."""
    statement = """
        SELECT id, note, external_id FROM hits_worker
        WHERE project_id = %s AND (note <> '' OR external_id <> '')
            AND (%s OR is_stranger OR carried_from_id IS NOT NULL OR channel <> %s)"""
    is_in_doubt = bool(worker.is_stranger or worker.carried_from_id)
    return _select(statement, worker.project_id, is_in_doubt, worker.channel)


def count_turns(worker: Worker, batch: Batch, *, with_rejected: bool) -> int:
    """Count the HITs of `batch` that a worker holds or has handed in."""
    statement = f"""
        SELECT COUNT(*) FROM hits_assignment a JOIN hits_hit h ON h.id = a.hit_id
        WHERE a.worker_id = %s AND h.batch_id = %s AND (%s OR a.decision <> 'rejected')
            AND a.status IN {_listed([Status.LEASED, *Assignment.HANDED_IN])}"""
    [(count,)] = _select(statement, worker.pk, batch.pk, with_rejected)
    return int(count)


def lock_worker(pk: int) -> Worker:
    statement = f"""
        SELECT {_columns(w=Worker, p=Project)}
        FROM hits_worker w JOIN hits_project p ON p.id = w.project_id
        WHERE w.id = %s {_locking("w")}"""
    for row in _select(statement, pk):
        return _read_worker(row)
    raise Worker.DoesNotExist


def lock_first(condition: str, *, evenly: bool, wait: bool, unless_busy: int = 0) -> HIT | None:
    """Lock the oldest HIT with an open slot that meets `condition`, or `evenly` the emptiest.

    Unless it is to `wait`, it skips locked ones. `unless_busy` is a worker's id, and then it finds
    none while they hold a lease or anyone's is overdue.
    """
    statement = f"""
        SELECT {_columns(h=HIT)} FROM hits_hit h
        WHERE h.open_slots > 0 AND {condition} AND NOT EXISTS (
            SELECT 1 FROM hits_assignment
            WHERE %s AND status = 'leased' AND (worker_id = %s OR expires_at <= %s))
        ORDER BY {"h.open_slots DESC, h.id" if evenly else "h.id"}
        LIMIT 1 {_locking("h", wait=wait)}"""
    rows = _select(statement, bool(unless_busy), unless_busy, _stored(timezone.now()))
    return _read(HIT, rows[0]) if rows else None


def hand_in(turn: Assignment, now: datetime, seconds: float) -> bool:
    """Mark a turn as submitted, if it is still leased."""
    statement = """
        UPDATE hits_assignment SET status = 'submitted', submitted_at = %s, seconds = %s
        WHERE id = %s AND status = 'leased' AND submitted_at IS NULL"""
    return _update(statement, _stored(now), seconds, turn.pk)


def take_open(hit_id: int) -> bool:
    statement = "UPDATE hits_hit SET open_slots = open_slots - 1 WHERE id = %s AND open_slots > 0"
    return _update(statement, hit_id)


def fill(hit_id: int) -> None:
    changes = "unfilled_slots = unfilled_slots - 1, has_news = TRUE"
    _update(f"UPDATE hits_hit SET {changes} WHERE id = %s", hit_id)


def lock_budget(project_id: int) -> Project | None:
    """Lock the project that holds this one's budget, if it has a cap or a ceiling."""
    statement = f"""
        SELECT {_columns(p=Project)} FROM hits_project p
        WHERE p.id = (SELECT COALESCE(lead_id, id) FROM hits_project WHERE id = %s)
            AND (p.budget IS NOT NULL OR p.ceiling IS NOT NULL) {_locking("p")}"""
    rows = _select(statement, project_id)
    return _read(Project, rows[0]) if rows else None


def raise_ceiling(project_id: int, amount: Decimal) -> bool:
    """Add `amount` to a project's ceiling, if it has one and that stays within the cap."""
    statement = """
        UPDATE hits_project SET ceiling = ceiling + %s WHERE id = %s AND ceiling <= budget - %s"""
    return _update(statement, amount, project_id, amount)


def add_turn(turn: Assignment) -> Assignment:
    """Insert a turn, and return it as it is stored."""
    database, fields = connections[DEFAULT_DB_ALIAS], Assignment._meta.concrete_fields[1:]
    statement = f"""
        INSERT INTO hits_assignment ({", ".join(str(each.column) for each in fields)})
        VALUES ({", ".join(["%s"] * len(fields))})"""
    values = [each.get_db_prep_save(each.value_from_object(turn), database) for each in fields]
    with database.cursor() as cursor:
        if database.vendor == "sqlite":  # which before 3.35 has no RETURNING
            turn.pk = cursor.execute(statement, values).lastrowid
        else:
            cursor.execute(f"{statement} RETURNING id", values)
            [turn.pk] = cursor.fetchone()
    turn._state.adding, turn._state.db = False, DEFAULT_DB_ALIAS
    return turn


def add_answers(turn: Assignment, values: Mapping[Item, Any]) -> None:
    if rows := [(turn.pk, item.pk, json.dumps(value)) for item, value in values.items()]:
        places = ", ".join(["(%s, %s, %s)"] * len(rows))
        statement = f"INSERT INTO hits_answer (assignment_id, item_id, value) VALUES {places}"
        _update(statement, *(each for row in rows for each in row))


# Conditions


def matching(condition: str) -> models.Func:
    """Make a filter for a queryset of HITs."""
    return models.Func(
        models.F("pk"),
        RawSQL(condition, []),
        template="EXISTS (SELECT 1 FROM hits_hit h WHERE h.id = %(expressions)s)",
        arg_joiner=" AND ",
        output_field=models.BooleanField(),
    )


def meets(hit_id: int, condition: str) -> bool:
    return bool(_select(f"SELECT 1 FROM hits_hit h WHERE h.id = %s AND {condition}", hit_id))


def in_batches(batches: Iterable[Batch]) -> str:
    return f"h.batch_id IN {_listed(batch.pk for batch in batches)}"


def paying_at_most(amount: Decimal, batches: Iterable[Batch]) -> str:
    """The HITs that `amount` covers, by their seconds, since SQLite rounds money."""
    amount, covered = max(amount, ZERO).quantize(CENT, ROUND_DOWN), ["FALSE"]
    for batch in batches:
        if batch.reward and batch.seconds:
            most = int(amount * batch.seconds / batch.reward)
            seconds = f"COALESCE(h.seconds, {batch.seconds:d})"  # unmeasured work pays in full
            covered.append(f"{in_batches([batch])} AND {seconds} <= {most}")
        elif batch.reward <= amount:
            covered.append(in_batches([batch]))
    return f"({' OR '.join(covered)})"


def new_to(worker: Worker, ids: Sequence[int], *, with_rejected: bool, heed_bars: bool) -> str:
    """The HITs that none of `ids` has had, and that bar nobody who may be `worker`.

    One person can use the open link twice, so a stranger may be anyone at their address.
    """
    had = f"""
        SELECT 1 FROM hits_assignment a
        WHERE a.hit_id = h.id AND a.worker_id IN {_listed(ids)}
            AND a.status NOT IN {_listed(Assignment.NO_TURN)}
            {"" if with_rejected else "AND a.decision <> 'rejected'"}"""
    bars = f"{_BARS} AND (bar.worker_id IN {_listed(ids)}"
    if worker.origin:
        bars += f""" OR EXISTS (
            SELECT 1 FROM hits_worker w JOIN hits_worker own ON own.origin = w.origin
            WHERE w.id = bar.worker_id AND own.id = {worker.pk:d}
                AND (w.is_stranger OR own.is_stranger))"""
    # As two conditions, PostgreSQL may merge-join them, and read past every earlier assignment.
    return f"NOT (EXISTS ({had}) OR {f'EXISTS ({bars}))' if heed_bars else 'FALSE'})"


def without_unread(ids: Sequence[int], writing: Sequence[Batch]) -> str:
    """Leave out the HITs that may show a worker their own unread words.

    Until the study has read what someone wrote, any words on those subjects may be theirs.
    """
    unread = f"""
        had.batch_id IN {_listed(batch.pk for batch in writing)} AND (a.status = 'unconfirmed'
            OR a.status IN ('submitted', 'surplus') AND had.has_news)"""
    shows_words = f"NOT {in_batches(writing)} OR EXISTS ({_BARS})"
    return f"NOT (({shows_words}) AND {_on_subjects_of(ids, unread)})"


def unseen(ids: Sequence[int], batches: Iterable[Batch], *, kinds: Sequence[str] = ()) -> str:
    """Leave out the HITs of `batches` on subjects seen in `kinds`, or else in work not blind."""
    seen = f"kind IN {_listed(kinds)}" if kinds else "NOT is_blind"
    turns = f"had.batch_id IN (SELECT id FROM hits_batch WHERE {seen})"
    return f"NOT ({in_batches(batches)} AND {_on_subjects_of(ids, turns)})"


_BARS = "SELECT 1 FROM hits_hit_barred_workers bar WHERE bar.hit_id = h.id"


def _on_subjects_of(ids: Sequence[int], turns: str) -> str:
    """The HITs that share a subject with these workers' `turns`, which is about `a` and `had`."""
    return f"""h.id IN (
        SELECT alike.hit_id FROM hits_assignment a
        JOIN hits_hit had ON had.id = a.hit_id JOIN hits_item shown ON shown.hit_id = had.id
        JOIN hits_item alike ON alike.subject = shown.subject
        WHERE a.worker_id IN {_listed(ids)} AND {turns})"""


def _listed(values: Iterable[int | str]) -> str:
    """Write ids, or words of the code. PostgreSQL takes no empty list, and no row has the id 0."""
    written = (f"'{each}'" if isinstance(each, str) else f"{each:d}" for each in values)
    return f"({', '.join(written) or 0})"


# Running statements, and reading rows


def _select(statement: str, *parameters: Any) -> list[Iterator[Any]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return [iter(row) for row in cursor.fetchall()]


def _update(statement: str, *parameters: Any) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return bool(cursor.rowcount)


def _locking(alias: str, *, wait: bool = True) -> str:
    if connection.vendor == "sqlite":  # where a transaction locks everything
        return ""
    return f"FOR NO KEY UPDATE OF {alias} {'' if wait else 'SKIP LOCKED'}"


def _stored(moment: datetime) -> Any:
    return Assignment._meta.get_field("expires_at").get_db_prep_value(moment, connection)


@cache
def _columns(**tables: type[models.Model]) -> str:
    """Name all the columns of models, given by their aliases, in the order that `_read` takes."""
    return ", ".join(
        f'{alias}."{field.column}"'
        for alias, model in tables.items()
        for field in model._meta.concrete_fields
    )


def _read_worker(row: Iterator[Any]) -> Worker:
    worker = _read(Worker, row)
    worker.project = _read(Project, row)
    return worker


def _read(model: type[Row], row: Iterator[Any], **related: models.Model) -> Row:
    """Make an instance from the next columns of `row`."""
    names, readers = _readers(model)
    values = list(islice(row, len(names)))
    for place, read in readers:
        if values[place] is not None:
            values[place] = read(values[place])
    instance = model.from_db(DEFAULT_DB_ALIAS, names, values)
    for name, other in related.items():
        setattr(instance, name, other)
    return instance


@cache
def _readers(model: type[Row]) -> tuple[list[str], list[tuple[int, Callable[[Any], Any]]]]:
    """A model's fields, and how to read those that a driver gives as text, floats or bare times."""
    fields, readers = model._meta.concrete_fields, list[tuple[int, Callable[[Any], Any]]]()
    for place, field in enumerate(fields):
        if isinstance(field, models.JSONField):
            readers.append((place, json.loads))
        elif isinstance(field, models.DateTimeField):
            readers.append((place, lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC)))
        elif isinstance(field, models.DecimalField):
            step = Decimal(10) ** -field.decimal_places
            readers.append((place, partial(_to_step, step)))
    return [field.attname for field in fields], readers


def _to_step(step: Decimal, amount: Decimal | float) -> Decimal:
    return Decimal(str(amount)).quantize(step)
