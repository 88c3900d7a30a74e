from functools import lru_cache

from errpara.errors import UserError
from errpara.files.text import TextFile
from evaluation.phrases import PhraseTable


@lru_cache(maxsize=2)
def parse_phrases(file: TextFile) -> PhraseTable:
    try:
        return PhraseTable.parse(file.text)
    except ValueError as error:
        raise UserError(f"{file.name}: {error}") from None
