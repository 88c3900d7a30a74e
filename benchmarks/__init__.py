"""The catalogue of benchmarks, by what they measure. `python -m benchmarks` prints it.

A benchmark is a function. Its parameters are its command's arguments, and its docstring gives the
method. They are named here and not imported, so that listing them loads nothing.
"""

from typing import NamedTuple


class Benchmark(NamedTuple):
    function: str  # as module:name, within this package
    measures: str
    page: str  # under docs/, with its figures


DETECTION, JUDGE, MEMORY = "method/detection.md", "method/judge.md", "method/memory.md"
METRICS, PARAPHRASERS = "method/metrics.md", "method/paraphrasers.md"
RATINGS, PERFORMANCE = "method/ratings.md", "method/performance.md"
ENGINES, LANGUAGES = "reference/engines.md", "method/languages.md"

GROUPS = {
    "spans": {
        "blamed": Benchmark(
            "spans:blamed", "Spans against the words that post-editors blamed", DETECTION
        ),
        "flagged": Benchmark(
            "spans:flagged", "Spans in an engine's output and in people's", DETECTION
        ),
        "segments": Benchmark("spans:segments", "Whether major errors are ranked first", DETECTION),
        "shape": Benchmark("spans:shape", "Spans that nobody can rephrase", DETECTION),
        "rewrites": Benchmark(
            "spans:rewrites", "The share of a rewrite's gain inside spans", DETECTION
        ),
        "marks": Benchmark(
            "spans:marks", "Word alignment, and spans from raters' marks", DETECTION
        ),
    },
    "gain": {
        "campaign": Benchmark(
            "gain.campaign:campaign", "A campaign's gain and its work", "method/editing.md"
        ),
        "languages": Benchmark(
            "gain.languages:shared", "Several languages beside a campaign for each", LANGUAGES
        ),
        "release": Benchmark(
            "gain.release:release", "A second release beside the first", LANGUAGES
        ),
        "choose": Benchmark(
            "gain.judge:whole_rewrites", "The judge's choice among rewrites", JUDGE
        ),
        "labels": Benchmark("gain.judge:labels", "The judge against blind labels", JUDGE),
        "supplied": Benchmark("gain.judge:supplied", "The judge against another system", JUDGE),
        "rules": Benchmark("gain.rules:rules", "Rules learned from references", JUDGE),
        "memory": Benchmark("gain.memory:memory", "A memory of other texts' rewrites", MEMORY),
        "senses": Benchmark("gain.memory:senses", "The memory on words with two senses", MEMORY),
        "filter": Benchmark(
            "gain.paraphrases:meaning", "What the meaning filter passes", PARAPHRASERS
        ),
        "search": Benchmark(
            "gain.paraphrases:search", "The search beside every variant", PARAPHRASERS
        ),
    },
    "crowd": {
        "votes": Benchmark(
            "crowd.votes:voting_rules", "Each way to combine votes", "how-to/quality.md"
        ),
        "raters": Benchmark(
            "crowd.raters:raters", "How often the check on raters is wrong", RATINGS
        ),
        "adaptive": Benchmark("crowd.adaptive:spending", "Adaptive beside even spending", RATINGS),
    },
    "text": {
        "ter": Benchmark("text:ter", "TER's agreement and speed beside sacrebleu", METRICS),
        "terp": Benchmark("text:terp", "TERp's agreement with the original program", METRICS),
        "screening": Benchmark(
            "text:screening", "Flags on a file's lines", "how-to/compare-methods.md"
        ),
    },
    "engines": {
        "apertium": Benchmark(
            "engines:apertium", "Apertium in batches beside line by line", ENGINES
        ),
        "t5": Benchmark("engines:t5", "The t5 engine beside batched Transformers", PERFORMANCE),
        "chat": Benchmark("engines:chat", "Requests to a chat model, together and singly", ENGINES),
        "placeholders": Benchmark(
            "engines:placeholders", "Broken placeholders", "reference/protected.md"
        ),
    },
    "speed": {
        "start": Benchmark(
            "speed.commands:start", "A command's start beside Django's", PERFORMANCE
        ),
        "score": Benchmark(
            "speed.commands:score", "`score` beside sacrebleu's command", PERFORMANCE
        ),
        "import": Benchmark(
            "speed.importing:importing", "`corpus import` beside csv and sqlite3", PERFORMANCE
        ),
        "cycle": Benchmark(
            "speed.cycle:server", "A HIT's cycle on PostgreSQL beside Turkle", PERFORMANCE
        ),
        "embedded": Benchmark(
            "speed.cycle:embedded", "The cycle on SQLite while MT runs", PERFORMANCE
        ),
        "growth": Benchmark("speed.cycle:growth", "The cycle with ten times the HITs", PERFORMANCE),
        "documents": Benchmark(
            "speed.documents:waits", "A rater's wait beside Pearmut", PERFORMANCE
        ),
        "kinds": Benchmark("speed.documents:kinds", "That wait for each kind of HIT", PERFORMANCE),
        "models": Benchmark("speed.models:overhead", "Commands beside their encoders", PERFORMANCE),
        "workers": Benchmark(
            "speed.pipeline:workers", "Two Celery workers beside one", PERFORMANCE
        ),
    },
    "scale": {
        "campaign": Benchmark(
            "scale.campaign:campaign", "Steps and pages at two sizes", PERFORMANCE
        ),
        "survey": Benchmark(
            "scale.survey:survey", "Every command and page at a large size", PERFORMANCE
        ),
        "languages": Benchmark(
            "gain.languages:machine", "The machine for ten languages beside one", LANGUAGES
        ),
        "import": Benchmark(
            "scale.files:large_import", "A large import's memory", "reference/formats.md"
        ),
        "export": Benchmark("scale.files:large_export", "A large export's memory", PERFORMANCE),
        "web": Benchmark("scale.web:peak_memory", "The web process's peak memory", PERFORMANCE),
    },
}
