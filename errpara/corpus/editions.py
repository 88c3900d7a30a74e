"""A corpus in each further target language: the same text, with that language's translations."""

from itertools import count

from errpara.core.bulk import in_parts
from errpara.core.locks import lock
from errpara.core.unseen import unseen
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import copy_kept_file

OF_THE_SOURCE = ("key", "document", "text", "context", "blank_lines_before", "blank_lines_after")


def find_edition(corpus: Corpus, language: str) -> Corpus | None:
    return next((each for each in corpus.languages() if each.target_language == language), None)


def edition_for(corpus: Corpus, language: str) -> Corpus:
    """Find the corpus's edition for `language`, or make one that has no translations yet."""
    main = corpus.main
    with lock(f"corpus/{main.pk}/editions", wait=True), unseen() as hidden:
        if found := find_edition(main, language):
            return found
        names = (f"{main.name[:60]}.{language}" + f"-{n}" * (n > 1) for n in count(1))
        edition = Corpus(
            name=next(name for name in names if not Corpus.objects.filter(name=name).exists()),
            source_language=main.source_language,
            target_language=language,
            description=main.description,
            owner=main.owner,
            edition_of=main,
        )
        hidden.add(edition)
        for rows in in_parts(list(main.sentences.values(*OF_THE_SOURCE))):
            Sentence.objects.bulk_create(Sentence(corpus=edition, **row) for row in rows)
        copy_kept_file(main, to=edition, shape_only=main.has_target_text())
        return edition
