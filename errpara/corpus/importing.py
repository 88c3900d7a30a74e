from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from errpara.corpus.models import Corpus, Sentence
from errpara.errors import UserError
from errpara.files.lines import read_parallel
from errpara.files.text import TextFile
from errpara.languages import normalise_language
from errpara.validation import check


def read_sentences(
    *, source: TextFile, references: Sequence[TextFile] = (), translation: TextFile | None = None
) -> list[Sentence]:
    """Unsaved sentences, keyed by line number. A line that is blank in every file is skipped."""
    files = [source, *references, *filter(None, [translation])]
    sentences = []
    for number, cells in enumerate(read_parallel(files), start=1):
        if not any(cells):
            continue
        if not cells[0]:
            other = next(file for file, cell in zip(files, cells, strict=True) if cell)
            raise UserError(
                f"Line {number} is blank in {source.name} but not in {other.name}, so the files "
                "may be out of step. Fill the line in, or remove it from every file."
            )
        sentence = Sentence(
            key=str(number),
            text=cells[0],
            references=list(cells[1 : 1 + len(references)]),
            supplied_translation=cells[-1] if translation else "",
        )
        sentence.is_numbered = True
        sentences.append(sentence)
    if not sentences:
        raise UserError(f"{source.name} has no text. Give a file with one sentence a line.")
    return sentences


@transaction.atomic
def import_corpus(
    *,
    name: str,
    sentences: Sequence[Sentence],
    source_language: str,
    target_language: str = "",
    description: str = "",
    owner: User | None = None,
) -> Corpus:
    """Store a corpus, all or nothing. Importing the same one again changes nothing."""
    corpus = Corpus(
        name=name,
        source_language=normalise_language(source_language),
        target_language=target_language and normalise_language(target_language),
        description=description,
        owner=owner,
    )
    if existing := Corpus.objects.filter(name=name).first():
        if _content(existing, list(existing.sentences.all())) == _content(corpus, sentences):
            return existing
        raise UserError(f"A different corpus is already named '{name}'. Choose another name.")
    check(corpus)
    try:
        corpus.save()
    except IntegrityError:
        raise UserError(f"A corpus named '{name}' was made just now. Try again.") from None
    for sentence in sentences:
        sentence.corpus = corpus
    Sentence.objects.bulk_create(sentences, batch_size=1000)
    return corpus


def _content(corpus: Corpus, sentences: Sequence[Sentence]) -> object:
    rows = [(s.key, s.document, s.text, s.references, s.supplied_translation) for s in sentences]
    return corpus.source_language, corpus.target_language, rows
