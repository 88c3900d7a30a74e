"""What a memory of rewrites teaches, and the model-written one that comes with errpara."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise, starmap

from errpara.improving.rewriting.capitals import Capitaliser
from errpara.improving.rewriting.phrases import Phrasebook, SenseCheck, Wording
from errpara.improving.rewriting.punctuation import Punctuator, Typographer
from errpara.improving.rewriting.spelling import Speller
from errpara.improving.rewriting.words import MAX_LABEL_WORDS, MAX_PHRASE_WORDS, Pair, Words
from evaluation.text.dictionary import load_dictionary
from evaluation.text.parts import parts_of
from evaluation.text.tokens import fold, primary_language

# Common in what people type, and rare in a program's messages, which may open in lower case too.
CHAT_WORDS = frozenset({"me", "my", "we", "he", "she", "they", "just", "really", "so", "lol"})
CODE_SIGNS = frozenset("%;_=`[{<")


class Memory:
    """Learns from (text, rewrite) pairs alone, and has no habit that they do not show."""

    who = "people"
    longest_phrase = MAX_PHRASE_WORDS

    def __init__(
        self, pairs: Iterable[tuple[str, str]], language: str, keeps_sense: SenseCheck
    ) -> None:
        by_text: dict[str, list[Pair]] = {}
        for text, rewrite in chain.from_iterable(starmap(_by_part, pairs)):
            if (old := Words(text)) and (new := Words(rewrite)):
                by_text.setdefault(text, []).append(Pair(old, new))
        # A text with many rewrites is still one case of a habit.
        firsts = [rewrites[0] for rewrites in by_text.values()]
        self.dictionary = dictionary = load_dictionary(language)
        self.written = {key for pair in firsts for key in pair.new.keys}
        self.phrasebook = Phrasebook(
            by_text.values(), dictionary, keeps_sense, self.who, self.longest_phrase
        )
        self.speller = Speller(firsts, dictionary, self.who)
        self.typographer = Typographer(firsts, self.who)
        self.punctuator = Punctuator(firsts, self.typographer, self.who)
        self.capitaliser = Capitaliser(firsts, dictionary, self.who)


def _by_part(text: str, rewrite: str) -> Iterable[tuple[str, str]]:
    old, new = parts_of(text), parts_of(rewrite)
    return zip(old, new, strict=True) if len(old) == len(new) else [(text, rewrite)]


class Starter(Memory):
    """The model-written memory. It knows nothing of the user's text, so does only what is safe.

    It respells the single words that it has seen, guesses at no others, and needs no model.
    """

    who = "the model-written starter memory"
    longest_phrase = 1

    def __init__(self, pairs: list[tuple[str, str]], language: str) -> None:
        super().__init__(pairs, language, keeps_sense=lambda known, use: True)
        self.pairs = pairs
        rewrites = [Words(new) for _, new in pairs]
        self._neighbours = {each for words in rewrites for each in pairwise(words.keys)}
        tokens = (token.text for words in rewrites for token in words.tokens)
        self._acronyms = {word for word in tokens if word.isupper()}

    def is_for(self, words: Words) -> bool:
        """Whether a text is plainly careless. A label may well lack a capital and a full stop."""
        is_chat = words.tokens[0].text.islower() and not CHAT_WORDS.isdisjoint(words.keys)
        is_prose = len(words) > MAX_LABEL_WORDS and CODE_SIGNS.isdisjoint(words.text)
        if is_prose and (is_chat or words.text.isupper()):
            return True
        return any(self._is_slip(words, at) for at in range(len(words)))

    def respell(self, words: Words, at: int) -> Wording | None:
        """Respell a word. One that can be right, as "its" can, needs a neighbour as evidence."""
        if not (wording := self.phrasebook.find(words, at, is_careless=True)):
            return None
        new = wording.text
        # Only what follows tells "its" from "it's".
        if self._may_be_right(words, at) and not (
            self._fits_next(words, at, new) or ("'" not in new and self._fits_last(words, at, new))
        ):
            return None
        new = new.replace("'", "’") if "’" in words.text else new
        return wording._replace(text=new, is_respelling=True)

    def is_acronym(self, words: Words, at: int) -> bool:
        """Whether a word is an acronym, as "US" is. In all capitals, only an article shows it."""
        return words.tokens[at].text in self._acronyms and (
            not words.text.isupper() or words.keys[:at][-1:] == ["the"]
        )

    def _may_be_right(self, words: Words, at: int) -> bool:
        """Whether some rewrite has the word, or it has a capital that opens no sentence."""
        has_capital = words.tokens[at].text[0].isupper() and not words.text.isupper()
        return words.keys[at] in self.written or (has_capital and (at > 0 or len(words) == 1))

    def _is_slip(self, words: Words, at: int) -> bool:
        key = words.keys[at]
        if words.tokens[at].text == "i":
            is_likely = not words.is_tidy or self._fits_last(words, at, "I")
            return is_likely and self._fits_next(words, at, "I")
        if not (wording := self.phrasebook.find(words, at, is_careless=True)):
            return False
        fits_next = self._fits_next(words, at, wording.text)
        if self._may_be_right(words, at):
            return fits_next and not words.is_tidy and (len(key) == 1 or words.text[0].islower())
        fits = fits_next or self._fits_last(words, at, wording.text)
        return fits or self.dictionary.lacks(key) or not words.is_tidy

    def _fits_next(self, words: Words, at: int, new: str) -> bool:
        """Whether some rewrite has `new` before the word that follows here."""
        pair = fold(new).split()[-1], *words.keys[at + 1 : at + 2]
        return pair in self._neighbours and words.gaps[at + 1].text == " "

    def _fits_last(self, words: Words, at: int, new: str) -> bool:
        return at > 0 and (words.keys[at - 1], fold(new).split()[0]) in self._neighbours


@cache
def load_starter(language: str) -> Starter | None:
    file = files(__package__) / f"starter.{primary_language(language)}.tsv"
    if not file.is_file():
        return None
    lines = file.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return Starter([(row[0], row[-1]) for row in rows], language)
