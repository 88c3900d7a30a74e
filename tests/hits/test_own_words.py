"""Nobody is offered their own words, under whatever name or channel they gave them."""

import pytest

from evaluation.errors import UserError
from hits import leases
from tests.crowd import publish, send_file

SPELLINGS = [
    ("Élodie Marchand", "élodie marchand"),
    ("José", "Jose\N{COMBINING ACUTE ACCENT}"),
    ("ЮЛИЯ  Ким", "юлия ким"),
    ("Seán O’Neill <sean@example.org>", "seán o'neill"),
    ("Ann Lee, Ann@Example.org", "ann@example.org"),
]


@pytest.mark.parametrize(("on_link", "in_files"), SPELLINGS)
def test_words_from_a_file_are_not_offered_on_their_authors_link(project, post, on_link, in_files):
    post(barred=[project.workers.create(channel="files", external_id=in_files).pk])
    assert leases.accept_next(worker=project.workers.create(note=on_link)) is None
    assert leases.accept_next(worker=project.workers.create(note="Bo Lee, bo@example.org"))


@pytest.mark.parametrize(("on_link", "in_files"), SPELLINGS)
def test_words_from_a_link_are_not_in_their_authors_file(project, post, on_link, in_files):
    post(barred=[project.workers.create(note=on_link).pk])
    publish(project, "files")
    with pytest.raises(UserError, match="No items are open"):
        send_file(project, worker=in_files)
    assert len(send_file(project, worker="Bo Lee").rows) == 1


def test_a_hit_done_by_link_is_not_offered_again_by_file(project, post):
    post(slots=2)
    leases.accept_next(worker=project.workers.create(note="Élodie"))
    publish(project, "files")
    with pytest.raises(UserError, match="No items are open"):
        send_file(project, worker="élodie")


def test_two_personal_links_with_one_note_are_two_people(project, post):
    post(barred=[project.workers.create(note="A student").pk])
    assert leases.accept_next(worker=project.workers.create(note="A student"))
