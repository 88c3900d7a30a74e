"""A limit on the size of files stands in for a full disk."""

import os
import resource
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.core.management import call_command

from errpara.core.home import store_secret, stored_secret
from errpara.core.saving import save_files
from errpara.exports.bundle_writer import save_bundle
from errpara.nlp.detectors.learned import SHIPPED, load_weights
from evaluation.errors import UserError
from tests.studies.systems.comparison import make_comparison, rate


@contextmanager
def full_disk(room=10):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(UserError, match=r"Cannot write .*Make room"):  # noqa: PT012
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_no_file_is_replaced_until_all_are_whole(tmp_path):
    save_files({tmp_path / "a": [b"old"], tmp_path / "b": [b"old"]})
    with full_disk():
        save_files({tmp_path / "a": [b"new"], tmp_path / "b": [b"far too long for the disk"]})
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_a_file_keeps_its_permissions_and_its_link(tmp_path):
    (real := tmp_path / "real").write_bytes(b"old")
    usual = real.stat().st_mode
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    save_files({link: [b"new"], tmp_path / "more" / "other": [b"new"]})
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert (tmp_path / "more" / "other").stat().st_mode == usual


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_files({pipe: [b"new"]})
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


def test_standard_output_may_be_a_file_that_is_added_to(tmp_path):
    (log := tmp_path / "log").write_bytes(b"old ")
    code = "from errpara.core.saving import *; save_files({Path('/dev/stdout'): [b'new']})"
    with log.open("ab") as output:
        subprocess.run([sys.executable, "-c", code], stdout=output, check=True)
    assert log.read_bytes() == b"old new"


def test_a_secret_is_never_cut_short(tmp_path, monkeypatch):
    monkeypatch.setenv("ERRPARA_HOME", str(tmp_path))
    with full_disk():
        stored_secret("key", entropy_bytes=30)
    assert len(secret := stored_secret("key", entropy_bytes=30)) == 40
    with full_disk():
        store_secret("key", "far too long for the disk")
    assert stored_secret("key", entropy_bytes=30) == secret
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600


def test_a_detector_outlasts_a_full_disk(tmp_path):
    (path := tmp_path / "own.npz").write_bytes(b"old")
    weights = load_weights(SHIPPED)
    with full_disk():
        weights.save(path)
    assert contents(tmp_path) == {"own.npz": b"old"}


@pytest.mark.django_db
def test_a_report_and_a_bundle_outlast_a_full_disk(tmp_path):
    rate(campaign := make_comparison())
    call_command("campaign", "report", "compare", "--out", tmp_path)
    save_bundle(campaign, tmp_path / "bundle.zip")
    before = contents(tmp_path)
    with full_disk(500):
        call_command("campaign", "report", "compare", "--out", tmp_path)
    with full_disk(500):
        save_bundle(campaign, tmp_path / "bundle.zip")
    assert contents(tmp_path) == before
