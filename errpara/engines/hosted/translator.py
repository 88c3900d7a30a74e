"""What hosted translators share: requests that fit, each stored as it arrives."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import ClassVar, Protocol

from langcodes import Language

from errpara.engines.base import BaseTranslator, PairError, Untranslated
from errpara.engines.hosted.service import Service, TextError
from errpara.engines.markers import MARKER, as_html
from errpara.engines.segments import packed, substitute
from evaluation.text.ranges import Range

# Makes one request: texts, source and target in, translations out. All have markers, or none.
Send = Callable[[list[str], str, str], list[str]]
Request = Callable[[list[str]], Iterator[dict[str, str]]]

UNSPACED = {"ja", "km", "lo", "my", "th", "yue", "zh"}


class Store(Protocol):
    def recall(self, texts: Iterable[str]) -> dict[str, str]: ...

    def store(self, outputs: Mapping[str, str]) -> None: ...


class HostedTranslator(BaseTranslator):
    service: ClassVar[Service]
    max_texts: ClassVar[int]
    max_bytes: ClassVar[int]

    @abstractmethod
    def connect(self) -> Send:
        """Read the key, or raise SetupError. Sends nothing."""

    @abstractmethod
    def codes(self, source: str, target: str) -> tuple[str, str]:
        """The service's names for the two languages."""

    def size(self, text: str) -> int:
        """The bytes that a text adds to a request. In JSON, one character can take twelve."""
        return len(json.dumps(as_html(text) if MARKER.search(text) else text)) + len(", ")

    def signature(self, source: str, target: str) -> str:
        """Name the engine, its version and the direction. The key plays no part."""
        direction = ">".join(self.codes(source, target))
        return self.service.signed(f"{self.name} {self.version} {direction}")

    def supports(self, source: str, target: str) -> bool:
        # Services add languages often, so a list here would soon refuse good pairs.
        return len(set(self.codes(source, target))) == 2

    def check(self, source: str, target: str) -> str:
        super().check(source, target)
        self.connect()
        return f"{self.service.key_variable} is set, but has not been tried"

    def load(self, source: str, target: str) -> str:
        super().check(source, target)
        self.connect()
        return self.signature(source, target)

    def pieces(self, texts: Iterable[str], source: str) -> list[str]:
        """What is sent for these texts, each piece once."""
        return list(dict.fromkeys(text[a:b] for text in texts for a, b in self._cut(text, source)))

    def translate(
        self, texts: Sequence[str], source: str, target: str, store: Store | None = None
    ) -> list[str]:
        """Translate what the store lacks, and store each reply, so a failure loses none."""
        pieces = self.pieces(texts, source)
        known = store.recall(pieces) if store else {}
        if missing := [piece for piece in pieces if piece not in known]:
            send = self.connect()
            marked = [piece for piece in missing if MARKER.search(piece)]
            plain = [piece for piece in missing if not MARKER.search(piece)]
            batches = filter(None, [*self._batches(plain), *self._batches(marked)])
            for made in self.run_all(partial(self._request, send, source, target), batches):
                known |= made
                if store:
                    store.store(made)
            if store:  # another process may have stored its own first
                known |= store.recall(missing)
        return [_join(text, self._cut(text, source), known, target) for text in texts]

    def run_all(self, request: Request, batches: Iterable[list[str]]) -> Iterator[dict[str, str]]:
        """Make the requests one after another."""
        return chain.from_iterable(map(request, batches))

    def no_pair(self, source: str, target: str, said: object) -> PairError:
        return PairError(
            f"{self.service.title} does not translate {source} to {target} "
            f"({self.service.quote(said)}). Choose another engine or language.",
            source,
            target,
        )

    def _cut(self, text: str, source: str) -> list[Range]:
        if self._fits(text):
            return [Range(0, len(text))] if text.strip() else []
        return packed(text, source, self._fits)

    def _fits(self, text: str) -> bool:
        return self.size(text) <= self.max_bytes

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        total = 0
        for text in texts:
            if len(batch) == self.max_texts or total + self.size(text) > self.max_bytes:
                yield batch
                batch, total = [], 0
            batch.append(text)
            total += self.size(text)
        yield batch

    def _request(
        self, send: Send, source: str, target: str, texts: list[str]
    ) -> Iterator[dict[str, str]]:
        """The results of one request or, if it is refused for its texts, of its halves."""
        try:
            outputs = self.service.call(
                partial(send, texts, source, target), characters=sum(map(len, texts))
            )
        except TextError as error:
            if len(texts) == 1:
                yield {texts[0]: Untranslated.because(str(error))}
            else:
                yield from self._request(send, source, target, texts[: len(texts) // 2])
                yield from self._request(send, source, target, texts[len(texts) // 2 :])
            return
        if len(outputs) != len(texts) or not all(isinstance(each, str) for each in outputs):
            raise self.service.nonsense()
        yield dict(zip(texts, map(_storable, outputs), strict=True))


def _storable(output: str) -> str:
    """Drop NUL, and fail half a surrogate pair. JSON can spell both, and a database neither."""
    if any("\ud800" <= each <= "\udfff" for each in output):
        return Untranslated.because("has half of a character")
    return output.replace("\0", "")


def _join(text: str, cuts: list[Range], known: Mapping[str, str], target: str) -> str:
    starts = {cut.start for cut in cuts}
    replacements = []
    for cut in cuts:
        output = known[text[cut.start : cut.end]]
        if not output.strip():
            return output
        needs_space = cut.end in starts and Language.get(target).language not in UNSPACED
        replacements.append((cut, f"{output} " if needs_space else output))
    return substitute(text, replacements)


def find_code(tag: str, exceptions: Mapping[str, str]) -> str:
    """A service's code for a tag: by its region, script or language, or else the bare language."""
    language = Language.get(tag)
    bare = str(language.language)
    # The likely script, so that zh-TW and zh-HK are zh-Hant.
    for key in (f"{bare}-{language.territory}", f"{bare}-{language.maximize().script}", bare):
        if key in exceptions:
            return exceptions[key]
    return bare
