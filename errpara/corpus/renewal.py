"""The writes that bring one language of a corpus to its next release."""

from collections.abc import Sequence
from operator import attrgetter

from errpara.core.bulk import save_all
from errpara.corpus.filled_files import left_alone
from errpara.corpus.models import MAX_KEY_CHARACTERS, OF_THE_SOURCE, Corpus, Sentence
from errpara.corpus.original_files import keep_file, recognise_delivery
from errpara.corpus.reader import Reading
from errpara.corpus.released_files import file_to_keep, peoples_texts
from errpara.corpus.releases import Release
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.spacing import as_stored

RENEWED = [*OF_THE_SOURCE, "references", "supplied_translation", "kept_translation", "is_gone"]


class Renewal:
    """Works them out beforehand, so that the transaction which stores them all is short.

    `sentences` are this language's, in the order of the release.
    """

    def __init__(
        self,
        corpus: Corpus,
        release: Release,
        sentences: Sequence[Sentence],
        reading: Reading | None,
    ) -> None:
        self.corpus, self.arrived, self.referenced = corpus, list[Sentence](), list[Sentence]()
        self.outdated = list[Sentence]()  # stored, but with no result that can be relied on
        if reading:
            recognise_delivery(corpus, reading)
        self._is_returned = bool(reading and reading.document.returned)
        record = list(Sentence.all_releases.filter(corpus=corpus).defer("outputs", "known_errors"))
        contents = attrgetter(*RENEWED)
        before = {each: (each.place, contents(each)) for each in record}
        if reading:
            _keep_peoples_translations(corpus, reading, record)

        left = {(each.key, each.text): each for each in record}
        for place, (source, own) in enumerate(zip(release.sentences, sentences, strict=True)):
            known = release.stored.get(place)
            sentence = known and left.pop((known.key, known.text), None)
            self._renew(sentence or Sentence(corpus=corpus), source, own, place)
        mark = f"@{corpus.main.release}"
        for gone in (each for each in left.values() if not each.is_gone):
            gone.key, gone.is_gone = gone.key[: MAX_KEY_CHARACTERS - len(mark)] + mark, True

        self._new = [each for each in self.arrived if not each.pk]
        self._file = reading and file_to_keep(corpus, reading, [*record, *self._new])
        self._moved = [each for each in record if each.place != before[each][0]]
        self._altered = [each for each in record if contents(each) != before[each][1]]

    def _renew(self, sentence: Sentence, source: Sentence, own: Sentence, place: int) -> None:
        if not sentence.pk or sentence.is_gone:
            self.arrived.append(sentence)
        if own.given_references and own.references != sentence.references:
            self.referenced += [sentence] if sentence.pk else []
            sentence.references = own.references
        # What was delivered did not come from the user's system.
        is_errparas = self._is_returned and (sentence.pk or source.earlier_text)
        supplied = (not is_errparas and own.supplied_translation) or sentence.supplied_translation
        if sentence.pk and (sentence.is_gone or supplied != sentence.supplied_translation):
            self.outdated.append(sentence)
        sentence.supplied_translation = supplied
        vars(sentence).update({name: getattr(source, name) for name in OF_THE_SOURCE})
        sentence.place, sentence.is_gone = place, False

    @property
    def has_target_text(self) -> bool:
        given = (*self.arrived, *self.referenced)
        return self._is_returned or any(each.given_references for each in given)

    def store(self) -> None:
        altered = Sentence.objects.filter(pk__in=[each.pk for each in self._altered])
        altered.update(is_gone=True)  # for a moment, so that ids may pass from one to another
        save_all(self._altered, RENEWED)
        save_all(self._moved, ["place"])
        Sentence.objects.bulk_create(self._new, batch_size=1000)
        self.corpus.save(update_fields=["target_language"])
        if self._file:
            self.corpus.file_options["added"] = []
            keep_file(self.corpus, self._file)


def _keep_peoples_translations(corpus: Corpus, reading: Reading, record: list[Sentence]) -> None:
    """Note those for which the new file has no place. One is forgotten once a file has it again."""
    held, texts = left_alone(corpus, reading.target_language).kept, set[str]()
    if not _lacks_language(reading):
        texts = {each.text for each in reading.sentences}
    noted = [each for each in record if each.kept_translation and each.text in texts]
    translated = peoples_texts(corpus, reading) if noted else set()
    for each in (each for each in noted if each.text in translated):
        each.kept_translation = ""
    for each in (each for each in record if each.text not in texts and held.get(each.key)):
        each.kept_translation = as_stored(held[each.key])


def _lacks_language(reading: Reading) -> bool:
    """Whether a file that can hold several languages has nothing of this one."""
    if layout := reading.layout:
        return not (layout.columns["references"] or layout.columns["translation"])
    return FORMATS[reading.file_format].is_multilingual and reading.is_borrowed
