# %%
import random
from collections import defaultdict

from ascientist import lab

SIZE, EPISODES, HORIZON = 5, 60, 50
MOVES = [(-1, 0), (0, -1), (1, 0), (0, 1)]
ALPHA, GAMMA, EPSILON = 0.5, 0.95, 0.1


def move(state, action):
    return tuple(min(SIZE - 1, max(0, s + d)) for s, d in zip(state, MOVES[action]))


def learn(seed, beta):
    rnd = random.Random(seed)
    goal = (rnd.randrange(2, SIZE), rnd.randrange(2, SIZE))
    q = defaultdict(lambda: [0.0] * 4)
    visits = defaultdict(lambda: [0] * 4)
    reached = 0
    for _ in range(EPISODES):
        s = (0, 0)
        for _ in range(HORIZON):
            if rnd.random() < EPSILON:
                a = rnd.randrange(4)
            else:
                scores = [v + beta / (1 + n) ** 0.5 for v, n in zip(q[s], visits[s])]
                a = scores.index(max(scores))
            visits[s][a] += 1
            nxt = move(s, a)
            target = 1.0 if nxt == goal else GAMMA * max(q[nxt])
            q[s][a] += ALPHA * (target - q[s][a])
            s = nxt
            if s == goal:
                reached += 1
                break
    return {"success": reached / EPISODES}


@lab.condition
def epsilon_greedy(trial):
    return learn(int(trial.seed), beta=0.0)


@lab.condition
def curious(trial):
    return learn(int(trial.seed), beta=0.05)
