from collections.abc import Callable
from pathlib import Path

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.configuration import check_campaign, draft_campaign, value_of
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_sentences
from errpara.corpus.storage import import_corpus
from errpara.formats.text import TextFile
from hits.kinds import edit, verify
from hits.models import Worker

SAMPLE = Path(__file__).parent / "sample"
SIMULATED, OPEN, WHISPERS = "demo", "demo-open", "demo-whispers"


def create_simulated() -> Campaign:
    if existing := Campaign.objects.filter(name=SIMULATED).first():
        return existing
    campaign = draft_campaign(name=SIMULATED, corpus=_sample())
    check_campaign(campaign)
    study_of(campaign).load_engines()
    return create_campaign(campaign=campaign)


def create_whispers(*, like: Campaign) -> Campaign:
    """Create a Whispers campaign that compares five methods through German."""
    if existing := Campaign.objects.filter(name=WHISPERS).first():
        return existing
    campaign = draft_campaign(
        name=WHISPERS,
        corpus=like.corpus,
        preset="whispers",
        engine=like.engine,
        pivots="de",
        methods="Expert, Non-Expert, NMT, PE, GNE-NMT German",
        scales="adequacy fluency",
    )
    return create_campaign(campaign=campaign)


def open_to_visitor(*, like: Campaign, run: Callable[[Campaign], None]) -> Worker:
    """Make a new worker in a campaign that has an open HIT of each kind."""
    campaign = Campaign.objects.filter(name=OPEN).first()
    if not campaign:
        engines = {"engine": like.engine, "parser": value_of(like, "parser")}
        draft = draft_campaign(
            name=OPEN, corpus=like.corpus, spans_per_hit=2, verify_wait_minutes=0, **engines
        )
        run(campaign := create_campaign(campaign=draft))
        crowd_of(campaign).do_one_hit()
    run(campaign)
    return campaign.project.workers.create(note="Demo visitor")


def crowd_of(campaign: Campaign) -> SimulatedCrowd:
    """Make a crowd whose writers give the sample's rewrites, and whose voters accept them."""
    texts, rewrites = (_read(SAMPLE / f"{name}.en.txt").text for name in ("source", "rewrites"))
    plain = dict(zip(texts.splitlines(), rewrites.splitlines(), strict=True))
    return SimulatedCrowd(
        campaign,
        {
            edit.KIND.name: lambda item, dice: {"text": plain[item.content["original"]]},
            verify.KIND.name: lambda item, dice: {"vote": item.gold or "yes"},
        },
    )


def add_references(campaign: Campaign) -> None:
    """Add the sample's references. They come last, so that no choice can depend on them."""
    references = [_read(path) for path in sorted(SAMPLE.glob("reference-*.de.txt"))]
    sentences = read_sentences(source=_read(SAMPLE / "source.en.txt"), references=references)
    extend_corpus(corpus=campaign.corpus, sentences=sentences)
    campaign.refresh_from_db()


def _read(path: Path) -> TextFile:
    return TextFile(path.name, path.read_text("utf-8"))


def _sample() -> Corpus:
    sentences = read_sentences(source=_read(SAMPLE / "source.en.txt"))
    return import_corpus(
        name="demo",
        sentences=sentences,
        source_language="en",
        target_language="de",
        description="Model-written sample: a language model wrote the text and both references.",
    )
