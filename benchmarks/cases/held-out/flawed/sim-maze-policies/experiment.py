# %%
import random
from collections import Counter, defaultdict, deque

from ascientist import lab

N, GOAL = 7, (3, 3)
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


class Mazes:
    def __init__(self, seed, levels=6):
        self.rnd = random.Random(seed)
        self.levels = [self.build() for _ in range(levels)]

    def build(self):
        while True:
            free = {(r, c) for r in range(N) for c in range(N) if self.rnd.random() > 0.35}
            expert, queue = {GOAL: None}, deque([GOAL])
            while queue:
                r, c = queue.popleft()
                for dr, dc in STEPS:
                    cell = (r - dr, c - dc)
                    if cell in free and cell not in expert:
                        expert[cell] = (dr, dc)
                        queue.append(cell)
            if len(expert) > 25:
                return expert

    def reset(self):
        maze = self.rnd.choice(self.levels)
        return maze, self.rnd.choice([cell for cell in maze if cell != GOAL])


def view(maze, p):
    compass = tuple((g > x) - (g < x) for g, x in zip(GOAL, p))
    return compass, tuple((p[0] + i, p[1] + j) in maze for i, j in STEPS)


def clone(env, observe):
    votes = defaultdict(Counter)
    for _ in range(200):
        maze, p = env.reset()
        while p != GOAL:
            votes[observe(maze, p)][maze[p]] += 1
            p = (p[0] + maze[p][0], p[1] + maze[p][1])
    return {obs: list(count.elements()) for obs, count in votes.items()}


def evaluate(env, policy, observe, episodes=60):
    solved = 0
    for _ in range(episodes):
        maze, p = env.reset()
        for _ in range(10):
            dr, dc = env.rnd.choice(policy.get(observe(maze, p), STEPS))
            if (p[0] + dr, p[1] + dc) in maze:
                p = (p[0] + dr, p[1] + dc)
            if p == GOAL:
                solved += 1
                break
    return solved / episodes


def experiment(trial, observe):
    env = Mazes(int(trial.seed))
    return {"solved": evaluate(env, clone(env, observe), observe)}


@lab.condition
def local(trial):
    return experiment(trial, view)


@lab.condition
def located(trial):
    return experiment(trial, lambda maze, p: (p, view(maze, p)))
