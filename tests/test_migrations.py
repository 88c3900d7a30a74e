import io

from django.core.management import call_command


def test_the_migrations_describe_the_models(db):
    said = io.StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=said)
    assert said.getvalue() == "No changes detected\n"
