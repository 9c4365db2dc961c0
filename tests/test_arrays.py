import numpy as np
import pytest

from textcnn_v1 import TextCNNError, arrays


@pytest.mark.parametrize("mapped_from", [0, 10**9])
def test_arrays_come_back_equal_and_aligned(tmp_path, monkeypatch, mapped_from):
    monkeypatch.setattr(arrays, "MAPPED_FROM", mapped_from)
    random, file = np.random.default_rng(0), tmp_path / "a.npz"
    saved = {f"{'é' * n}/W": random.random((n + 1, 3), "f").T for n in range(70)}
    arrays.write_arrays(file, saved)
    read = arrays.read_arrays(file)
    np.testing.assert_equal(read, saved)
    np.testing.assert_equal(dict(np.load(file)), saved)
    assert all(a.flags.aligned and a.flags.writeable == bool(mapped_from) for a in read.values())
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(TextCNNError, match="damaged"):
        arrays.read_arrays(file)
