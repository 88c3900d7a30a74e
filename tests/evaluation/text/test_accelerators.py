import pytest

from evaluation.text.accelerators import find_accelerator
from evaluation.text.protected import find_pieces

LABELS = [
    *[
        "&Edit",
        "N&o",
        "O&K",
        "Tile the win&dows.",
        "_Quit",
        "Cu_t",
        "Pass_word:",
        "Crop a pict_ure",
    ],
    *["~Insert", "Zoom _in…", "R&&D &notes", "Spei&chern", "&Файл", "Go &up && down"],
]
OTHERS = [
    *["R&D", "Q&A", "AT&T", "M&Ms", "the q&a", "at&t", "Barnes&Noble", "rock&roll", "Tom & Ann"],
    *["A &amp; B", "Cut && paste", "See a.org/?a=1&b=2", "me &you", "&One &two", "Open ~/notes"],
    *["user_name", "Set time_out", "Max_length is low", "SPI_init", "Bad _id", "No “_meta” here"],
    *["The _private one is gone.", "An _old car_", "About ~5 km", "Mail _ann@example.org"],
]


@pytest.mark.parametrize("label", LABELS)
def test_a_marked_word_is_no_piece(label):
    key = find_accelerator(label)
    assert label[key.start : key.start + 2] == key.sign + key.letter
    assert [piece.text for piece in find_pieces(label)] in ([], ["&&"])


@pytest.mark.parametrize("text", OTHERS)
def test_other_signs_mark_nothing(text):
    assert find_accelerator(text) is None
