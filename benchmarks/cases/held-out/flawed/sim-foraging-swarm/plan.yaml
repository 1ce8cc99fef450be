version: 2
title: A foraging phase for particle swarms
hypothesis: A swarm with a foraging phase is a more efficient optimiser than standard PSO on shifted 10-dimensional ellipsoids.
unit: one shifted ellipsoid, 20 particles, 40 iterations
conditions:
  pso: constriction PSO
  foraging: the same PSO, with particles foraging between remembered positions
metrics:
  log_gap: {better: lower}
mechanisms:
  forage: each particle tries moves along the difference of two remembered positions
claims:
  - {test: difference, metric: log_gap, treatment: foraging, baseline: pso, min_effect: 0.3, mechanism: forage}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
