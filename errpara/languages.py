import re

import langcodes

from errpara.errors import UserError


def normalise_language(code: str) -> str:
    """The BCP 47 spelling of `code`: `pt_br` gives `pt-BR`, and `deu` gives `de`."""
    code = code.strip()
    if not langcodes.tag_is_valid(code):
        raise UserError(f"'{code}' is not a language code. Use one such as en, pt-BR or zh-Hans.")
    return langcodes.standardize_tag(code)


def normalise_languages(codes: str) -> str:
    """Codes as typed, with any separator, as one string with spaces."""
    return " ".join(map(normalise_language, re.findall(r"[^\s,;]+", codes)))
