# %%
import numpy as np

from ascientist import lab

ARMS, PULLS = 5, 1500
EPSILONS = np.array([0.005, 0.01, 0.03, 0.06, 0.1, 0.2])


def play(means, choose, rng):
    wins, losses = np.ones((2, *means.shape))
    rows = np.arange(len(means))
    for t in range(PULLS):
        arm = np.full(len(means), t) if t < ARMS else choose(wins, losses)
        hit = rng.random(len(means)) < means[rows, arm]
        wins[rows, arm] += hit
        losses[rows, arm] += ~hit
    return ((wins + losses - 2) * (means.max(1, keepdims=True) - means)).sum(1)


def epsilon_rule(epsilon, rng):
    def choose(wins, losses):
        noise = rng.random(wins.shape)
        explore = rng.random(len(wins)) < epsilon
        # the noise breaks ties, and decides alone on exploring pulls
        return (wins / (wins + losses) * ~explore[:, None] + 1e-9 * noise).argmax(1)

    return choose


@lab.condition
def greedy(trial):
    rng = trial.rng
    means = rng.beta(2, 2, (30, ARMS))
    practice = np.tile(rng.beta(2, 2, (120, ARMS)), (len(EPSILONS), 1))
    tuning = play(practice, epsilon_rule(np.repeat(EPSILONS, 120), rng), rng)
    epsilon = EPSILONS[tuning.reshape(-1, 120).mean(1).argmin()]
    return {"regret": float(play(means, epsilon_rule(epsilon, rng), rng).mean())}


@lab.condition
def thompson(trial):
    rng = trial.rng
    means = rng.beta(2, 2, (30, ARMS))
    return {"regret": float(play(means, lambda w, l: rng.beta(w, l).argmax(1), rng).mean())}
