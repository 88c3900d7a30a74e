from collections.abc import Sequence
from operator import attrgetter, eq

from django.contrib.auth.models import User
from django.db import transaction

from errpara.core.bulk import in_parts
from errpara.core.languages import normalise_language
from errpara.core.unseen import discard_hidden, hide, unseen
from errpara.core.validation import check
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import keep_file
from errpara.corpus.reader import Reading
from evaluation.errors import UserError


def import_corpus(
    *,
    name: str,
    sentences: Sequence[Sentence],
    source_language: str,
    target_language: str = "",
    description: str = "",
    owner: User | None = None,
    reading: Reading | None = None,
) -> Corpus:
    """Store a corpus, all or nothing. Importing the same one again changes nothing.

    The name of a corpus that `owner` cannot see is refused, whatever the content. `reading` has
    the file that the sentences came from, if there was one.
    """
    corpus = Corpus(
        name=name,
        source_language=normalise_language(source_language),
        target_language=target_language and normalise_language(target_language),
        description=description,
        owner=owner,
        file_format="text",
    )
    if existing := Corpus.objects.filter(name=name).first():
        is_visible = not owner or Corpus.objects.visible_to(owner).contains(existing)
        if not (is_visible and _is_same(existing, corpus, sentences)):
            raise UserError(f"A different corpus is already named '{name}'. Choose another name.")
        if reading and _may_replace_file(owner, existing):
            with transaction.atomic():
                keep_file(existing, reading)
        elif reading:
            reading.notes.append(f"{existing} is not yours, so it keeps the file that it has.")
        return existing
    check(corpus)
    with unseen() as hidden:
        hidden.add(corpus)
        for part in in_parts(sentences):
            for sentence in part:
                sentence.corpus = corpus
            Sentence.objects.bulk_create(part)
        if reading:
            keep_file(corpus, reading)
    return corpus


@transaction.atomic
def delete_corpus(*, corpus: Corpus) -> None:
    """Hide a corpus from every user at once, and delete its sentences in parts after the commit."""
    # This lock waits for a campaign that is being saved on it.
    Corpus.objects.select_for_update().get(pk=corpus.pk)
    if Corpus.objects.filter(pk=corpus.pk, campaigns__isnull=False).exists():
        raise UserError(f"A campaign uses {corpus}. Delete that first.")
    hide(corpus)
    transaction.on_commit(discard_hidden)


def _may_replace_file(user: User | None, corpus: Corpus) -> bool:
    """Whether `user` may replace the kept file, which the campaigns deliver whole."""
    return not user or user.is_superuser or corpus.owner == user


def has_sentences(corpus: Corpus, sentences: Sequence[Sentence]) -> bool:
    """Whether `corpus` has exactly these sentences, in this order."""
    content = attrgetter(
        "key", "document", "text", "references", "supplied_translation", "outputs", "known_errors"
    )
    return corpus.sentences.count() == len(sentences) and all(
        map(eq, map(content, corpus.sentences.iterator()), map(content, sentences))
    )


def _is_same(stored: Corpus, given: Corpus, sentences: Sequence[Sentence]) -> bool:
    languages = attrgetter("source_language", "target_language")
    return languages(stored) == languages(given) and has_sentences(stored, sentences)
