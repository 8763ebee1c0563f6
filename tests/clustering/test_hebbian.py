import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import random_array

from rulemill.core.clustering.hebbian import HebbianNetwork, Inputs


def random_inputs(rows, dense, sparse, seed, scale=1.0):
    rng = np.random.default_rng(seed)
    terms = random_array((rows, sparse), density=0.1, format="csr", dtype=np.float32, rng=rng)
    return Inputs(scale * (rng.normal(3, 0.2, (rows, dense)).astype(np.float32)), scale * terms)


def centred(inputs):
    whole = np.hstack([inputs.dense, inputs.sparse.toarray()]).astype(float)
    return whole - whole.mean(axis=0)


def fresh(inputs, outputs):
    network, mean = HebbianNetwork(), inputs.mean()
    network.rewire(np.full(len(mean), -1), mean, outputs, np.random.RandomState(0))
    return network


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.integers(20, 150), st.integers(0, 6), st.integers(30, 200), st.integers(2, 12), st.sampled_from([1e-3, 1, 1e3])
)
def test_components_capture_what_exact_pca_does_at_any_scale(rows, dense, sparse, outputs, scale):
    inputs = random_inputs(rows, dense, sparse, seed=rows, scale=scale)
    network = fresh(inputs, outputs)
    network.converge(inputs)
    exact = np.linalg.svd(centred(inputs), compute_uv=False)[:outputs] ** 2
    variances = (network.outputs(inputs) ** 2).sum(axis=0)
    assert variances.sum() >= 0.99 * exact.sum()
    assert (np.diff(variances) <= 1e-4 * variances[0]).all()
    assert network.weights.T @ network.weights == pytest.approx(np.eye(outputs), abs=1e-4)


def test_a_step_is_equation_8_summed_over_the_batch():
    inputs = random_inputs(40, 2, 30, seed=1)
    network = fresh(inputs, 3)
    weights, change = network.weights.astype(float), np.zeros((32, 3))
    for x in centred(inputs)[:7]:
        y = x @ weights
        for j in range(3):
            change[:, j] += y[j] * x - y[j] * weights[:, : j + 1] @ y[: j + 1]
    batch = inputs.take(np.arange(7))
    # Variances of 2 give a rate of 1, so the step is the change divided by the number of texts.
    network.step(batch, network.outputs(batch), np.full(3, 2.0), total=40)
    expected, triangle = np.linalg.qr(weights + change / 40)
    assert network.weights == pytest.approx(expected * np.sign(np.diag(triangle)), abs=1e-5)
    assert np.abs(network.weights - weights).max() > 1e-3


def test_going_on_from_learnt_weights_takes_fewer_sweeps():
    inputs = random_inputs(200, 0, 150, seed=2)
    earlier = Inputs(inputs.dense[:195], inputs.sparse[:195, :148])
    network = fresh(earlier, 8)
    network.converge(earlier)
    network.rewire(np.append(np.arange(148), [-1, -1]), inputs.mean(), 8, np.random.RandomState(0))
    assert network.converge(inputs) < fresh(inputs, 8).converge(inputs) / 2
    assert np.abs(network.weights[148:]).sum() > 0
