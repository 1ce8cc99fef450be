title: The heron optimiser on classic benchmarks
hypothesis: For the same number of evaluations, the heron optimiser is a better global optimiser of multimodal functions than differential evolution.
unit: one run on each of Rastrigin, Ackley and Griewank in 10 dimensions, 3000 evaluations each
conditions:
  de: differential evolution, rand/1/bin
  heron: wading and striking moves around the leader
metrics:
  log_error: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: log_error, treatment: heron, baseline: de, min_effect: 0.5}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
