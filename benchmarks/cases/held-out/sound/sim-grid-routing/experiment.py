# %%
import heapq
import random

from ascientist import lab

SIDE = 30


def neighbours(cell, free):
    r, c = cell
    return [n for n in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)) if n in free]


def breadth_first(start, free):
    dist, order = {start: 0}, [start]
    for cell in order:
        for n in neighbours(cell, free):
            if n not in dist:
                dist[n] = dist[cell] + 1
                order.append(n)
    return dist


@lab.mechanism(off=lambda goal: lambda cell: 0)
def manhattan(goal):
    return lambda cell: abs(cell[0] - goal[0]) + abs(cell[1] - goal[1])


def search(start, goal, free, h):
    heap, closed = [(h(start), 0, start)], set()
    while True:
        _, g, cell = heapq.heappop(heap)
        if cell == goal:
            return g, len(closed)
        if cell not in closed:
            closed.add(cell)
            for n in neighbours(cell, free):
                if n not in closed:
                    heapq.heappush(heap, (g + 1 + h(n), g + 1, n))


def routes(seed, heuristic):
    rnd = random.Random(int(seed))
    cells = [(r, c) for r in range(SIDE) for c in range(SIDE) if rnd.random() > 0.2]
    free, counts = set(cells), []
    while len(counts) < 8:
        start, goal = rnd.sample(cells, 2)
        dist = breadth_first(start, free)
        if goal in dist:
            length, expanded = search(start, goal, free, heuristic(goal))
            assert length == dist[goal]
            counts.append(expanded)
    return {"expanded": sum(counts) / len(counts)}


@lab.condition
def dijkstra(trial):
    return routes(trial.seed, lambda goal: lambda cell: 0)


@lab.condition
def astar(trial):
    return routes(trial.seed, manhattan)
