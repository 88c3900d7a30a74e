"""Tells the layouts of people's ratings apart."""

from errpara.formats.appraise import AppraiseRow, read_ratings
from errpara.formats.mqm import MqmRating, folded_name, is_mqm, read_mqm
from errpara.formats.pearmut import is_json, read_pearmut
from errpara.formats.text import InputFile
from errpara.formats.workbooks import is_workbook
from evaluation.errors import UserError

RATING_FORMATS = "Appraise’s CSV, MQM’s TSV or Pearmut’s results"


def read_any_ratings(file: InputFile) -> list[AppraiseRow] | list[MqmRating]:
    if next(file.blocks(), b"").startswith(b"\x1f\x8b"):  # as Google publishes its larger files
        raise UserError(f"{file.name} is compressed with gzip. Unpack it first.")
    is_pearmuts = not is_workbook(file) and is_json(file)
    rows = read_pearmut(file) if is_pearmuts else (read_mqm if is_mqm(file) else read_ratings)(file)
    spellings: dict[str, str] = {}
    for name in sorted({row.system for row in rows}):
        if (other := spellings.setdefault(folded_name(name), name)) != name:
            file.notes.append(
                f"{file.name} has the systems {other!a} and {name!a}, which are kept apart. "
                "If they are one, spell them alike."
            )
    return rows
