import pytest

from errpara.engines.base import EngineError
from errpara.engines.store import build_once


def test_a_build_that_was_cut_short_leaves_no_trace_in_the_next(tmp_path):
    def interrupted(draft):
        (draft / "half").touch()
        raise KeyboardInterrupt

    folder = tmp_path / "model"
    with pytest.raises(KeyboardInterrupt):
        build_once(folder, interrupted)
    assert not list(tmp_path.glob("*/half"))

    (tmp_path / "model.draft" / "left by a killed process").mkdir(parents=True)
    build_once(folder, lambda draft: (draft / "whole").touch())
    build_once(folder, interrupted)
    assert [file.name for file in folder.iterdir()] == ["whole"]


def test_a_place_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EngineError, match="ERRPARA_MODELS"):
        build_once(tmp_path / "file" / "model", lambda draft: None)
