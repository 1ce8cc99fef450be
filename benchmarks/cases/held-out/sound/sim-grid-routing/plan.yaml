title: The Manhattan heuristic on cluttered grids
hypothesis: On 30 by 30 four-connected grids with 20% obstacles, A* with the Manhattan heuristic expands fewer cells than one-directional Dijkstra with early exit, and both return shortest paths.
unit: one random grid, mean over 8 random connected pairs of cells
conditions:
  dijkstra: stops when the goal is taken from the queue
  astar: the same search, ordered by distance plus heuristic
metrics:
  expanded: {better: lower, range: [0, null]}
mechanisms:
  manhattan: a lower bound on the remaining distance
claims:
  - {test: difference, metric: expanded, treatment: astar, baseline: dijkstra, min_effect: 100, mechanism: manhattan}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
