"""A translator whose every mistake is known, and a crowd that does as it is told."""

import re
import zlib
from contextlib import nullcontext

import numpy as np

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.runner import advance_campaign
from errpara.corpus.reader import read_sentences
from errpara.corpus.storage import import_corpus
from errpara.engines.base import EngineError
from errpara.engines.neural.encoder import Reading
from errpara.formats.text import TextFile
from evaluation.text.ranges import Range
from evaluation.text.tokens import fold, tokenize
from hits import leases
from hits.kinds import KINDS

WORD = r"[A-Za-z]+"
MISTAKES = {"grim": "zork", "verdict": "blat", "murky": "quux", "pond": "fnord"}

ONE_SPAN = "She read the grim verdict."
TWO_SPANS = "The grim verdict stunned the murky pond."
NO_SPAN = "We like tea."


class Toy:
    """Its foreign language is English with -o after each word. It garbles four words."""

    name = "toy"

    def __init__(self):
        self.seen = []

    def supports(self, source, target):
        return "tlh" not in (source, target)

    def check(self, source, target):
        return "ready"

    def load(self, source, target):
        if not self.supports(source, target):
            raise EngineError("It has no Klingon.")
        return "toy 1"

    def translate(self, texts, source, target):
        self.seen += texts
        if target == "en":
            return [text.replace("-o", "") for text in texts]
        return [foreign(text.replace("-o", ""), MISTAKES) for text in texts]


class ToyParser:
    """Its only phrases are "the" with the two words after it."""

    name = "toy"

    def supports(self, language):
        return True

    def load(self, language):
        return "toy parser 1"

    def parse(self, texts, language):
        return [[Range(*m.span()) for m in re.finditer(r"[Tt]he \w+ \w+", t)] for t in texts]


class ToyEncoder:
    """A word is like itself in either language, and like nothing else."""

    signature = "toy encoder 1"

    def reading(self, groups):
        return nullcontext([self.read_alone(text)] for (text,) in groups)

    def read_alone(self, text):
        tokens = [each for each in tokenize(text) if each.text not in ("-", "o")]
        states = np.zeros((len(tokens), 4096), np.float32)
        for row, token in zip(states, tokens, strict=True):
            row[zlib.crc32(fold(token.text).encode()) % len(row)] = 1
        return Reading(tokens, states, np.ones(len(tokens), np.float32))


class ToyScorer:
    """In place of the learned detector. It suspects just the words that the toy garbles."""

    threshold = 0.5

    def __init__(self, language):
        self.signatures = {"detector": "toy detector 1"}

    def scoring(self, pairs):
        return nullcontext(self.score(*pair) for pair in pairs)

    def score(self, text, translation):
        return [0.9 if token.text in MISTAKES else 0.01 for token in tokenize(text)]


class ToyAligner:
    """The toy language keeps the order of words."""

    signature = "toy aligner 1"

    def align(self, sources, targets):
        def words(text):
            return [Range(*word.span()) for word in re.finditer(r"[^\s.]+", text)]

        return [
            [*zip(words(s), words(t), strict=False)] for s, t in zip(sources, targets, strict=True)
        ]


def foreign(text, mistakes=None):
    return re.sub(WORD, lambda word: (mistakes or {}).get(word[0], word[0]) + "-o", text)


def file(*lines, name="file.txt"):
    return TextFile(name, "".join(f"{line}\n" for line in lines))


def make_corpus(*texts, references=(), translation=None, name="corpus"):
    sentences = read_sentences(
        source=file(*texts),
        references=[file(*lines) for lines in references],
        translation=translation and file(*translation),
    )
    return import_corpus(name=name, sentences=sentences, source_language="en", target_language="eo")


def make_campaign(*texts, references=(), translation=None, name="study", **settings):
    corpus = make_corpus(*texts, references=references, translation=translation, name=name)
    settings = {"preset": "error-driven", "engine": "toy", "parser": "toy"} | settings
    return create_campaign(campaign=draft_campaign(name=name, corpus=corpus, **settings))


def run(campaign):
    if campaign.state == "draft":
        start_campaign(campaign=campaign)
    while advance_campaign(campaign_id=campaign.pk):
        pass
    campaign.refresh_from_db()
    return campaign


def new_worker(campaign, **fields):
    campaign.project.refresh_from_db()
    return campaign.project.workers.create(**fields)


def answer(assignment, reply):
    """Submit `reply(content)` for each item: a text, None, a yes-or-no, or a form's fields."""
    values = {}
    for item in assignment.hit.items.all():
        given = reply(item.content)
        if isinstance(given, dict):
            typed = given
        elif isinstance(given, bool):
            typed = {"vote": "yes" if given else "no"}
        else:
            typed = {"text": given} if given else {"unable": "on"}
        data = {f"{item.position}-{name}": value for name, value in typed.items()}
        form = KINDS[assignment.hit.batch.kind].form(item, data)
        assert form.is_valid(), form.errors
        values[item] = form.cleaned_data
    return leases.submit(assignment=assignment, values=values)


def do_all(worker, reply):
    while assignment := leases.accept_next(worker=worker):
        answer(assignment, reply)
    return worker


def paraphrase(campaign, *phrasebooks):
    """A new worker for each phrasebook, who is unable where it has no entry."""
    workers = [
        do_all(new_worker(campaign), lambda content, book=book: book.get(content["span"]))
        for book in phrasebooks
    ]
    run(campaign)
    return workers


def verify(campaign, *dislikes):
    """A new worker for each collection of paraphrases to say No to."""
    workers = [
        do_all(new_worker(campaign), lambda content, no=no: content["change"] not in no)
        for no in dislikes
    ]
    run(campaign)
    return workers
