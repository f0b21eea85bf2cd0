import errno
import os

import pytest

from vqimage.files.atomic import write_atomically


def test_nothing_is_overwritten_unasked_not_even_through_a_dangling_link(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    (tmp_path / "link").symlink_to("nowhere")
    for name in ("file", "link"):
        with pytest.raises(FileExistsError):
            write_atomically(tmp_path / name, b"new", overwrite=False)
    assert (tmp_path / "file").read_bytes() == b"old"


@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_write_that_is_cut_short_leaves_only_the_whole_original(tmp_path, monkeypatch, mishap):
    def fail(_):
        raise mishap

    (path := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(mishap)):
        write_atomically(path, b"new", overwrite=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
