"""A download that its client gives up must not spoil the connection for the next request."""

from contextlib import closing

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from rest_framework.authtoken.models import Token

from errpara.corpus.models import Corpus, Sentence


@pytest.mark.django_db(transaction=True)
def test_the_next_request_sees_what_others_have_written_since(rf, admin_user, monkeypatch):
    corpus = Corpus.objects.create(name="long", source_language="en")
    rows = (Sentence(corpus=corpus, key=str(number), text="A line.") for number in range(600))
    Sentence.objects.bulk_create(rows)
    headers = {"Authorization": f"Token {Token.objects.create(user=admin_user)}"}
    request = rf.get("/api/v1/corpora/long/sentences.jsonl", headers=headers)
    monkeypatch.setattr(connection, "close_at", None)  # kept, as a server keeps it

    with closing(WSGIHandler()(request.environ, lambda *start: None)) as response:
        assert b"A line." in next(iter(response))

    with closing(connection.copy()) as other, other.cursor() as cursor:
        cursor.execute("UPDATE corpus_corpus SET description = 'Changed'")
    assert Corpus.objects.get().description == "Changed"
