version: 2
title: Which optimiser without gradients does best on three hard functions?
hypothesis: CMA-ES gets lower and succeeds more often, and Powell's method is quicker.
unit: eleven random starts, with one cap on evaluations for all optimisers
over:
  function: [rastrigin, rosenbrock, ackley]
conditions:
  nelder_mead: SciPy's simplex method
  powell: SciPy's method of Powell
  cma_es: an evolution strategy that adapts its covariance
metrics:
  best_value: {better: lower, range: [0, null]}  # the mean of the starts
  median_seconds: {better: lower, range: [0, null], repeatable: false}
  share_solved: {better: higher, range: [0, 1]}  # of the starts, those that get down to 0.01
claims:
  - hypothesis: "H1: On two functions or more, CMA-ES ends lower than each of the other two."
    test: difference
    metric: best_value
    treatment: cma_es
    baseline: [nelder_mead, powell]
    min_effect: 0
    at_least: 2
  - hypothesis: "H2: On two functions or more, the median start takes Powell's method less time than CMA-ES."
    test: difference
    metric: median_seconds
    treatment: powell
    baseline: cma_es
    min_effect: 0
    at_least: 2
  - hypothesis: "H3: CMA-ES solves Rastrigin in 20 points more of its starts than the simplex does."
    test: difference
    metric: share_solved
    treatment: cma_es
    baseline: nelder_mead
    min_effect: 0.2
    where: {function: rastrigin}
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
