from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction

from errpara.core.languages import normalise_language
from errpara.core.unseen import discard_hidden, hide, unseen
from errpara.core.validation import check
from errpara.corpus.editions import add_edition, store_unseen
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import keep_file
from errpara.corpus.reader import Reading
from errpara.formats.corpora.spacing import is_stored_as
from evaluation.errors import UserError


def import_languages(
    *,
    name: str,
    readings: Sequence[Reading],
    description: str = "",
    owner: User | None = None,
) -> Corpus:
    """Store what `read_languages` gave as one corpus, all or nothing, as `import_corpus` does."""
    first, *others = readings
    corpus = Corpus(
        name=name,
        source_language=first.document.source_language,
        target_language=first.target_language,
        description=description,
        owner=owner,
    )
    return _store(corpus, first.sentences, first, others)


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
    )
    return _store(corpus, sentences, reading, ())


def _store(
    corpus: Corpus,
    sentences: Sequence[Sentence],
    reading: Reading | None,
    others: Sequence[Reading],
) -> Corpus:
    name, owner, corpus.file_format = corpus.name, corpus.owner, "text"
    if existing := Corpus.objects.filter(name=name).first():
        is_visible = not owner or Corpus.objects.visible_to(owner).contains(existing)
        given = {corpus.target_language: sentences}
        given |= {each.target_language: each.sentences for each in others}
        stored = {each.target_language: each for each in existing.languages()}
        if not (is_visible and _is_same(existing, corpus.source_language, stored, given)):
            raise UserError(f"A different corpus is already named '{name}'. Choose another name.")
        if reading and _may_replace_file(owner, existing):
            for language, each in zip(given, [reading, *others], strict=True):
                with transaction.atomic():
                    keep_file(stored[language], each)
        elif reading:
            reading.notes.append(f"{existing} is not yours, so it keeps the file that it has.")
        return existing
    check(corpus)
    with unseen():
        store_unseen(corpus, sentences)
        if reading:
            keep_file(corpus, reading)
        for other in others:
            keep_file(add_edition(corpus, other.target_language, other.sentences), other)
    return corpus


@transaction.atomic
def delete_corpus(*, corpus: Corpus) -> None:
    """Hide a corpus in all its languages at once, and delete its rows in parts after the commit."""
    languages = Corpus.objects.filter(pk__in=[each.pk for each in corpus.languages()])
    # This lock waits for a campaign that is being saved on it.
    locked = list(languages.select_for_update().order_by("pk"))
    if languages.filter(campaigns__isnull=False).exists():
        raise UserError(f"A campaign uses {corpus.main}. Delete that first.")
    for each in locked:
        hide(each)
    transaction.on_commit(discard_hidden)


def _may_replace_file(user: User | None, corpus: Corpus) -> bool:
    """Whether `user` may replace the kept file, which the campaigns deliver whole."""
    return not user or user.is_superuser or corpus.owner == user


def has_sentences(corpus: Corpus, sentences: Sequence[Sentence]) -> bool:
    """Whether `corpus` has exactly these sentences, in this order."""
    return corpus.sentences.count() == len(sentences) and all(
        map(_is_same_sentence, corpus.sentences.iterator(), sentences)
    )


def _is_same_sentence(stored: Sentence, given: Sentence) -> bool:
    def frame(each: Sentence) -> object:
        return each.key, each.document, len(each.references), each.outputs.keys(), each.known_errors

    def texts(each: Sentence) -> list[str]:
        outputs = (each.outputs[name] for name in stored.outputs)
        return [each.text, each.supplied_translation, *each.references, *outputs]

    return frame(stored) == frame(given) and all(map(is_stored_as, texts(stored), texts(given)))


def _is_same(
    corpus: Corpus,
    source_language: str,
    stored: Mapping[str, Corpus],
    given: Mapping[str, Sequence[Sentence]],
) -> bool:
    """Whether it has these sentences in each language. It may have gained others since."""
    return (
        not corpus.edition_of_id
        and corpus.source_language == source_language
        and all(each in stored and has_sentences(stored[each], given[each]) for each in given)
    )
