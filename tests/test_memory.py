import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcl_lib.errors import FaultclError
from faultcl_lib.learners.mcil import herd
from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.quantiser import ProductQuantiser

# In a process of its own: faiss brings a second OpenMP runtime, which can crash beside PyTorch's.
FAISS = """
import sys, faiss, numpy as np
fit, test = np.load(sys.argv[1])
pq = faiss.ProductQuantizer(16, 4, 8)
pq.train(fit)
print(np.mean((pq.decode(pq.compute_codes(test)) - test) ** 2))
"""


@pytest.mark.parametrize("floor", [0, -np.inf], ids=["rectified", "gaussian"])
def test_distortion_is_within_3_percent_of_faiss(floor, tmp_path):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(2, 20_000, 16)) @ rng.normal(size=(16, 16))
    np.save(tmp_path / "v.npy", vectors := np.maximum(vectors, floor).astype(np.float32))
    theirs = float(subprocess.check_output([sys.executable, "-c", FAISS, tmp_path / "v.npy"]))
    ours = ProductQuantiser.fit(vectors[0], 4, 256)
    assert np.mean((ours.decode(ours.encode(vectors[1])) - vectors[1]) ** 2) < 1.03 * theirs


def test_fewer_vectors_than_centroids_are_kept_exactly():
    vectors = np.random.default_rng(0).normal(size=(5, 2, 8))
    quantiser = ProductQuantiser.fit(vectors, 4, 256)
    assert np.allclose(quantiser.decode(quantiser.encode(vectors)), vectors, atol=1e-5)


def test_codebooks_must_divide_the_features():
    with pytest.raises(FaultclError, match="must divide"):
        ProductQuantiser.fit(np.ones((9, 30)), 4, 2)


@given(st.integers(0, 999), st.integers(3, 12), st.integers(1, 15))
def test_herding_against_brute_force(seed, size, count):
    features = np.random.default_rng(seed).normal(size=(size, 4))
    unit, expected = [row / np.sqrt(row @ row) for row in features], []
    while len(expected) < min(count, size):
        gaps = {
            i: np.linalg.norm(np.mean([unit[j] for j in [*expected, i]], 0) - np.mean(unit, 0))
            for i in range(size)
            if i not in expected
        }
        expected.append(min(gaps, key=gaps.get))
    assert herd(features, count).tolist() == expected


@given(
    st.integers(0, 40), st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=30), min_size=1)
)
def test_the_buffer_evicts_from_the_largest_class(capacity, tasks):
    buffer, expected, rng = Buffer(capacity), Counter(), np.random.default_rng(0)
    for labels in tasks:
        expected = Counter(buffer.labels.tolist()) + Counter(labels)
        while expected.total() > capacity:
            expected[expected.most_common(1)[0][0]] -= 1
        buffer.add(10 * np.array(labels), np.array(labels), rng)
        assert sorted(Counter(buffer.labels.tolist()).values()) == sorted((+expected).values())
        assert np.array_equal(buffer.items, 10 * buffer.labels)
