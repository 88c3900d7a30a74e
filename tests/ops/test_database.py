import pytest
from django.contrib.auth.models import Group, Permission
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from errpara.ops.database import pending_migrations, start_database


def described():
    """The tables, and the rows that migrations put in them, without the names of constraints."""
    look, tables = connection.introspection, {}
    with connection.cursor() as cursor:
        for table in look.table_names(cursor):
            columns = look.get_table_description(cursor, table)
            constraints = look.get_constraints(cursor, table).values()
            tables[table] = (
                {(c.name, c.type_code, c.null_ok, c.default, c.collation) for c in columns},
                set(map(without_name, constraints)),
            )
    rights = Group.objects.values_list("name", "permissions__codename", "permissions__name")
    return tables, set(rights), set(MigrationRecorder(connection).applied_migrations())


def without_name(constraint):
    columns = sorted(constraint["columns"]) if constraint["unique"] else constraint["columns"]
    return str(sorted((constraint | {"definition": None, "columns": columns}).items()))


def drop_tables():
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    connection.check_constraints()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {table} {cascade}")


@pytest.mark.slow
def test_a_new_database_is_what_the_migrations_would_make(transactional_db):
    with connection.constraint_checks_disabled(), transaction.atomic():
        drop_tables()
        start_database()
        made_at_once = described()
        assert not pending_migrations()
        assert Permission.objects.filter(codename="view_campaign").exists()
        drop_tables()
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
        assert made_at_once == described()
        transaction.set_rollback(True)


def test_pending_migrations_are_those_that_django_would_run(db):
    assert not pending_migrations()
    executor = MigrationExecutor(connection)
    leaves = set(executor.loader.graph.leaf_nodes())
    for leaf in leaves:
        executor.recorder.record_unapplied(*leaf)
    assert pending_migrations() == leaves
