import copy

import numpy as np

from skmeta.optimize import ParticleSwarm, Problem


def test_flights_follow_the_formula():
    problem = Problem([-1] * 5, [4] * 5, 1000, seed=0)
    swarm = ParticleSwarm(30, cognitive=1.2, social=1.7).start(problem)
    x = swarm.ask().copy()
    p, p_values = x.copy(), np.abs(x + 0.8).sum(axis=1)
    swarm.tell(p_values.copy())
    v = swarm.velocities.copy()
    assert 0.4 < np.abs(v).max() <= 0.5

    for _ in range(10):
        u1, u2 = copy.deepcopy(problem).quick_uniform(2, 30, 5).astype(float)
        g = p[p_values.argmin()]
        v = np.clip(0.7298 * v + 1.2 * u1 * (p - x) + 1.7 * u2 * (g - x), -1, 1)
        x = x + v
        v[(x < -1) | (x > 4)] = 0
        x = np.clip(x, -1, 4)
        np.testing.assert_allclose(swarm.ask(), x, atol=1e-9)

        values = np.abs(x + 0.8).sum(axis=1)
        swarm.tell(values)
        p[values < p_values] = x[values < p_values]
        p_values = np.minimum(values, p_values)


def test_defaults_are_clercs_constriction():
    phi = 2.05 + 2.05
    chi = 2 / abs(2 - phi - np.sqrt(phi**2 - 4 * phi))
    swarm = ParticleSwarm()
    expected = [chi, chi * 2.05, chi * 2.05]
    np.testing.assert_allclose(
        [swarm.inertia, swarm.cognitive, swarm.social], expected, 1e-4
    )
