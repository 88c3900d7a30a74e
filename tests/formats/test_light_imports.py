import subprocess
import sys

SCRIPT = """
import io, sys
from errpara.formats.corpora.aligned_files import read_for_scoring
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Document
from errpara.formats.text import InputFile

def loaded(*names):
    print([name for name in names if name in sys.modules])

files = [InputFile.of_text(name, "Café.\\n") for name in ("a.txt", "b.txt")]
read_for_scoring({"translations": files[0]}, files[1:], "fr")
loaded("chardet", "lxml", "babel", "langcodes", "regex")
FORMATS["csv"].read(Document("a.csv", io.BytesIO(b"text\\nGo.\\n"), source_language="en"))
loaded("chardet", "lxml", "babel", "translate", "openpyxl", "markdown_it", "numpy")
"""


def test_plain_text_and_csv_load_no_library_of_another_format():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "[]\n[]\n"
