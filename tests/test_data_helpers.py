"""The module that Britz's own scripts import."""

import numpy as np

import data_helpers


def test_data_helpers_keep_blank_lines_and_short_batches(tmp_path):
    (tmp_path / "pos").write_bytes(b"Caf\xe9\x85 good!\r\n\r\n")
    (tmp_path / "neg").write_bytes("\ufeffIsn't good".encode())
    texts, y = data_helpers.load_data_and_labels(tmp_path / "pos", tmp_path / "neg")
    assert (texts, y.tolist()) == (["caf good !", "", "is n't good"], [[0, 1], [0, 1], [1, 0]])

    pairs = list(zip(np.arange(15).reshape(5, 3), np.ones((5, 2)), strict=True))
    np.random.seed(1)
    batches = list(data_helpers.batch_iter(pairs, 2, 2))
    np.random.seed(1)
    order = np.concatenate([np.random.permutation(5), np.random.permutation(5)])
    assert list(map(len, batches)) == [2, 2, 1, 2, 2, 1]
    assert [x[0] for batch in batches for x, _ in batch] == (3 * order).tolist()
    assert [b.tolist() for b in data_helpers.batch_iter([1, 2, 3, 4], 2, 1, False)] == [
        [1, 2],
        [3, 4],
    ]
