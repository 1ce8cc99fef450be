version: 2
title: State features for navigating mazes
hypothesis: A policy that is given its coordinates as well as its local view generalises better to new mazes than one with the local view alone.
unit: one pool of generated 7 by 7 mazes, 200 demonstrations and 60 evaluation episodes
conditions:
  local: behaviour cloning from the adjacent walls and the direction of the goal
  located: behaviour cloning from the view and the coordinates
metrics:
  solved: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: solved, treatment: located, baseline: local, min_effect: 0.01}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 30}
