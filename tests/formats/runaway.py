"""Small model-written files that could cost far more than their size.

`python -m tests.formats.runaway NAME` reads one and writes it back, under a cap on CPU time and
memory. It prints what came of it, and what that cost.
"""

import io
import json
import os
import resource
import sys
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

CPU_SECONDS, MEMORY_BYTES = 60, 1_500_000_000
MANY = 20_000


def numbered(pattern, count=MANY):
    return "".join(pattern.replace("§", str(number)) for number in range(1, count + 1))


def workbook(rows, after=""):
    """A sheet with the heading `text`, and this XML for its other rows."""
    Workbook().save(empty := io.BytesIO())
    sheet = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<dimension ref="A1:XFD1048576"/><sheetData>{row(1, "text")}{rows}</sheetData>{after}'
        "</worksheet>"
    )
    with ZipFile(empty) as parts, ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as package:
        for name in parts.namelist():
            package.writestr(name, sheet if name.endswith("sheet1.xml") else parts.read(name))
    return file.getvalue()


def row(number, text="A cat.", more=""):
    cell = f'<c r="A{number}" t="inlineStr"><is><t>{text}</t></is></c>'
    return f'<row r="{number}">{cell}{more}</row>'


def rows(more):
    return "".join(row(n, more=more.replace("§", str(n))) for n in range(2, MANY + 2))


def xliff(inside):
    unit = f'<trans-unit id="1">{inside}</trans-unit>'
    return f'<xliff><file source-language="en"><body>{unit}</body></file></xliff>'


def xliff_2(inside):
    return f'<xliff srcLang="en"><file id="f"><unit id="1">{inside}</unit></file></xliff>'


MESSAGE, SOURCE = 'msgid "A cat."\nmsgstr ""\n', "<source>A cat.</source>"
SEGMENT, MARK = f'<segment id="§">{SOURCE}</segment>', '<mrk mtype="seg" mid="§">A cat.</mrk>'
WIDE = "over the limit of 2,000"

# Each has the sentences or entries that it gives, or else words of its refusal.
CORPORA = {
    "merged.xlsx": (
        1,
        lambda: workbook(row(2), '<mergeCells><mergeCell ref="C3:XFD1048576"/></mergeCells>'),
    ),
    "far-cells.xlsx": (MANY, lambda: workbook(rows('<c r="XFD§"/>'))),
    "far-top.xlsx": (WIDE, lambda: workbook(row(2, more='<c r="BXY2"><v>1</v></c><c r="XFD2"/>'))),
    "far-value.xlsx": (WIDE, lambda: workbook(row(2) + row(99, more='<c r="XFD99"><v>1</v></c>'))),
    "far-values.xlsx": (WIDE, lambda: workbook(rows('<c r="XFD§"><v>1</v></c>'))),
    "columns.csv": (WIDE, lambda: f"text{numbered(',c§', 49_999)}\nA cat.{',x' * 49_999}\n"),
    "comments.po": (1, lambda: numbered(f"#. Comment §{' and so on' * 15}\n") + MESSAGE),
    "links.xlsx": (
        1,
        lambda: workbook(
            row(2), '<hyperlinks><hyperlink ref="A1:XFD1048576" location="A1"/></hyperlinks>'
        ),
    ),
    "merges.xlsx": (
        MANY,
        lambda: workbook(
            rows(""), "<mergeCells>" + numbered('<mergeCell ref="D§:E§"/>') + "</mergeCells>"
        ),
    ),
    "last-row.xlsx": ("nearly all of them empty", lambda: workbook(row(1_048_576))),
    "packed.xlsx": ("100 times its size", lambda: workbook(f"<row>{'<c/>' * 10**7}</row>")),
    "tabs.txt": ("limit of 5,000", lambda: numbered("c§\t", 500_000) + "\nb\n"),
    "references.csv": (
        "nearly all of them empty",
        lambda: f"text{numbered(',ref§', 1999)}\n" + "A cat.,x\n" * MANY,
    ),
    "quotations.csv": ("never closes", lambda: "text,b,c\n" + 'a",b,"c\n' * MANY),
    "spaces.csv": ("limit of 5,000", lambda: "text\n" + f"a{' ' * 100_000}b\n" * 5),
    "states.csv": (5, lambda: "text,status\n" + f'A cat.,"{"draft" * MANY}\nx"\n' * 5),
    "keys.jsonl": (WIDE, lambda: numbered('{"text": "A cat.", "k§": 1}\n')),
    "flags.po": (1, lambda: numbered("#, flag-§\n") + MESSAGE),
    "places.po": (1, lambda: numbered("#: a.c:§\n# Note §\n") + MESSAGE),
    "continued.po": (1, lambda: MESSAGE + '""\n' * MANY),
    "obsolete.po": (1, lambda: MESSAGE + numbered('\n# Why\n#~ msgid "§"\n#~ msgstr "b"\n')),
    "header.po": (1, lambda: 'msgid ""\nmsgstr ""\n' + numbered('"X-§: a\\n"\n') + MESSAGE),
    "notes.xlf": (1, lambda: xliff(SOURCE + numbered("<note>Note §</note>"))),
    "shared-notes.xlf": (
        500,
        lambda: xliff_2(
            f"<notes>{numbered('<note>Note §</note>')}</notes>{numbered(SEGMENT, 500)}"
        ),
    ),
    "segments.xlf": ("500 segments", lambda: xliff(f"<seg-source>{numbered(MARK)}</seg-source>")),
    "tags.xlf": ("limit of 5,000", lambda: xliff(f"<source>{'a<x/>' * 3 * MANY}</source>")),
    "nested.xlf": ("depth", lambda: xliff(f"<source>{'<g>' * MANY}a{'</g>' * MANY}</source>")),
    "attributes.xlf": ("attributes", lambda: xliff(SOURCE + "<a" + numbered(' a§=""') + "/>")),
    "translators.sgm": (
        "nearly all of them empty",
        lambda: (
            "<srcset><doc docid=d>"
            + numbered("<seg id=§>a</seg>")
            + "</doc></srcset><refset>"
            + numbered("<doc docid=d sysid=§><seg id=1>b</seg></doc>")
        ),
    ),
}
OTHERS = {
    "glossary.csv": (WIDE, lambda: f"term,translation{numbered(',c§', 50_000)}\ncat,gato\n"),
    "glossary.tbx": (
        2,  # with a capital too
        lambda: (
            '<martif><termEntry><langSet xml:lang="en"><term>cat</term></langSet>'
            f'<langSet xml:lang="es">{numbered("<term>a§</term><termNote>b</termNote>")}</langSet>'
            "</termEntry></martif>"
        ),
    ),
    "ratings.csv": (WIDE, lambda: numbered("c§,", 50_000)),
    "ratings.tsv": (
        1,
        lambda: (
            "system\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
            + "A\t1\tr\ta\t<v>b</v>\tc\tminor\n" * 5 * MANY
        ),
    ),
    "ratings.txt": ("as its score", lambda: f"r,s,1,TGT,eng,deu,{'1' * 200_000}x,0,0\n"),
    "answers.csv": (WIDE, lambda: f"Input.hit{numbered(',Answer.vote_§', 50_000)}\nA\n"),
    "phrases.csv": (WIDE, lambda: numbered("c§,", 50_000)),
    "phrases.txt": (1, lambda: f"{'text_' * 60}!\tb\n"),
}
CASES = CORPORA | OTHERS


def take(name, data):
    """How many sentences or entries it has. A corpus is written back too, if its format can be."""
    from errpara.campaigns.channels import read_answers
    from errpara.formats.glossary import parse_glossary
    from errpara.formats.phrases import read_pairs
    from errpara.formats.rating_files import read_any_ratings
    from errpara.formats.text import InputFile
    from evaluation.errors import UserError
    from tests.corpus.files import read, upload
    from tests.formats.test_written_back import filled

    file = InputFile(*upload(name, data))
    match name.partition(".")[0]:
        case "glossary":
            return len(parse_glossary(file.decode(), "en", "es").terms)
        case "ratings":
            return len(read_any_ratings(file))
        case "answers":
            return len(list(read_answers(file)))
        case "phrases":
            return len(list(read_pairs(file.decode())))
    with suppress(UserError):  # `improve` meets the file before the limits of an import do
        filled(name, data, lambda *_: "Un gato.")
    return len(read(name, data).sentences)


def main(name):
    import django

    from evaluation.errors import UserError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    data = CASES[name][1]()
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        result = take(name, data)
    except UserError as error:
        result = str(error)
    used = resource.getrusage(resource.RUSAGE_SELF)
    cost = {"seconds": round(used.ru_utime + used.ru_stime, 1), "megabytes": used.ru_maxrss // 1000}
    print(json.dumps({"bytes": len(data), **cost, "result": result}))


if __name__ == "__main__":
    main(sys.argv[1])
