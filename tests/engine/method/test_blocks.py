import numpy as np

from tagging.engine.method.blocks import fit_scaling, single


def test_every_finite_half_precision_value_is_widened_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert single(values).tobytes() == values.astype(np.float32).tobytes()


def test_scaled_blocks_are_centred_and_of_unit_mean_length():
    embeddings = np.random.default_rng(0).normal(3, [[0.1], [5]], (50, 2, 8)).astype(np.float16)
    scaled = fit_scaling(embeddings).apply(embeddings)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(scaled, axis=2).mean(axis=0), 1, atol=1e-4)
