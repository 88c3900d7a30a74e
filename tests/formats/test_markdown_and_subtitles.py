"""Pages and subtitles keep all but their words. The files are model-written."""

import io
import re

import mistletoe
import pysubs2
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st

from errpara.formats.corpora import markdown, subtitles
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.written_back import check_document_kept
from evaluation.errors import UserError

# Words to translate are the runs of o, n and e. All else must stay.
BLOCKS = [
    *["# one", "## 1. one ##", "### one {#top}", "one\n===", "one *no* one", "one  \nno\\\nnone"],
    *["- one\n  - no\n- [x] none", "1) one\n2) no", "> one\n>\n> - no", "> [!TIP]\n> one"],
    *["```sh\nmake all\n```", "---", "<div>\nRaw\n</div>", '[id]: /path "Title"', "$$\nx\n$$"],
    *["| one | 1 | one |\n|--|:-:|--|\n| no \\| none | | `a` |", "[^ab]: one", ":::tip\none\n:::"],
    *['!!! tip "one"\n    no', "!!! tip\n    no", "one\n: no", "{% if a %}\none\n{% fi %}"],
    *[
        '=== "one"\n\n    no',
        "{% highlight sh %}\nmake\n\nmake\n{% endhighlight %}",
        '--8<-- "Raw"',
    ],
    *["{{< highlight sh >}}\nmake\n{{< /highlight >}}", "import Raw from '@site/Raw';"],
]
HEADS = ["", "---\ntitle: Start\n---\n", '+++\ntitle = "Start"\n+++\n']
CUES = [
    "one",
    "one\nno",
    "- one\n- no",
    "<i>one\nno</i>",
    "{\\a6}one",
    "no one\n84 one",
    " one ",
    "",
]
NEWLINES = st.sampled_from(["\n", "\r\n", "\r"])
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def document(text):
    return Document("a", io.BytesIO(text.encode()), source_language="en")


def texts(module, text):
    return [each.text for each in module.read(document(text)).segments]


def written(module, text, change):
    return module.write(document(text), lambda each: change(each.text)).decode()


def shout(text):
    return re.sub(r"\b[one]+\b", lambda word: word[0].upper(), text)


def film(cues, is_webvtt):
    times = (
        "00:00:0{0}.000 --> 00:00:0{0}.500 line:0" if is_webvtt else "00:00:0{0},000 --> 0:0:9,5"
    )
    head, note = ("WEBVTT\n\nSTYLE\n::cue {}\n\n", "NOTE Seen\n\n") if is_webvtt else ("", "")
    return head + "\n".join(f"{note}{n}\n{times.format(n)}\n{cue}\n" for n, cue in enumerate(cues))


def check_only_words_change(module, text):
    for unchanged in (lambda _: None, str):
        assert written(module, text, unchanged) == text
    assert written(module, text, shout) == shout(text)
    assert not any(re.search(r"Start|Seen|make|Raw|Title|tip", t) for t in texts(module, text))


@seeded
@given(st.sampled_from(HEADS), st.lists(st.sampled_from(BLOCKS), max_size=6), NEWLINES)
def test_only_the_words_of_a_page_change(head, blocks, newline):
    check_only_words_change(markdown, "\n\n".join([head, *blocks]).replace("\n", newline))


@seeded
@given(st.lists(st.sampled_from(CUES), min_size=1, max_size=5), st.booleans(), NEWLINES)
def test_only_the_words_of_subtitles_change(cues, is_webvtt, newline):
    check_only_words_change(subtitles, film(cues, is_webvtt).replace("\n", newline))


def test_a_wrapped_paragraph_is_one_text():
    page = "> - A long\n>   line.  \n>   Next\nline.\n\n    code\n"
    assert texts(markdown, page) == ["A long line.", "Next line."]
    assert written(markdown, page, lambda _: "B") == "> - B  \n>   B\n\n    code\n"


def test_a_link_whose_words_are_its_label_keeps_its_address():
    page = "A [map], a [Map][], `[map]` and [sic].\n\n[map]: /m\n"
    new = written(markdown, page, lambda text: re.sub(r" \[.ap\]", " [plan]", text))
    assert mistletoe.markdown(new).count('<a href="/m">plan</a>') == 2
    assert "`[map]` and [sic]." in new


@pytest.mark.parametrize(
    "new", ["a | b", "# a", "1. a", "- a", "> a", "a\n\nb", "---", "===", "```", "[a]: b", "a #"]
)
def test_no_translation_changes_the_structure_of_a_page(new):
    page = "# Word\n\nWord  \nWord\n\n- Word\n\n| Word | Word |\n|---|---|\n| Word | Word |\n"
    html = mistletoe.markdown(written(markdown, page, lambda _: new))
    shown = " ".join(new.splitlines()).replace(">", "&gt;")
    assert html == mistletoe.markdown(page).replace("Word", shown)


def test_words_in_html_are_noted():
    markdown.read(page := document("<p>Words</p>\n\n<img src='a.png'>\n"))
    assert page.notes == ["a: blocks of HTML, whose words stay as they are: 1."]


@pytest.mark.parametrize("is_webvtt", [False, True])
def test_a_wrapped_cue_is_one_text_and_each_speaker_has_their_own(is_webvtt):
    text = film(["A red\ndoor.", "- Who?\n- Me, and\nAnn."], is_webvtt)
    assert texts(subtitles, text) == ["A red door.", "Who?", "Me, and Ann."]
    new = written(subtitles, text, lambda _: 'Uno <font color="red">y</font> dos')
    assert '\nUno <font color="red">y</font>\ndos\n' in new


@pytest.mark.parametrize("new", ["a\n\nb", "a --> b", "a ---> b", "a < b & c"])
def test_no_translation_changes_the_cues(new):
    srt, vtt = (written(subtitles, film(["x\ny", "z"], v), lambda _: new) for v in (False, True))
    shown = [re.sub("-+>", "→", new).split()] * 2
    assert [each.text.split() for each in webvtt.from_string(srt, format="srt")] == shown
    assert [each.text.split() for each in webvtt.from_string(vtt, strict=True)] == shown
    assert len(pysubs2.SSAFile.from_string(vtt, "vtt")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Only words.\n",
        film(["a", "b"], False).replace("01,000", "1"),
        film(["a", "b"], True).replace("01.000", "1"),
        film(["a", "b"], True).replace("01.000", "99.000"),
        film(["a\n\nb"], True),
    ],
)
def test_broken_subtitles_are_refused(text):
    with pytest.raises(UserError, match="cue"):
        texts(subtitles, text)


def test_a_heading_that_is_linked_to_keeps_its_anchor(tmp_path):
    links = "[A](#caf%C3%A9-time) [B](a#use-1) [C](#own) [D](b#other)\n\n[e]: #see-it\n\n"
    heads = "# {}Café *time*!\n# Use\n> # {}Use\n\n{}See [it](/x)\n---\n# Own {{#own}}\n# Other\n"
    anchors = [f'<a id="{each}"></a>' for each in ("café-time", "use-1", "see-it")]
    page = links + heads.format("", "", "")
    new = written(markdown, page, lambda text: f"Z {text}" * (not text.startswith("[A]")))
    assert new.replace("Z ", "") == links + heads.format(*anchors)
    (out := tmp_path / "es.md").write_text(re.sub("<a .*</a>", "", new))  # as it once was written
    check_document_kept(out, document(page), "markdown", texts(markdown, new))
