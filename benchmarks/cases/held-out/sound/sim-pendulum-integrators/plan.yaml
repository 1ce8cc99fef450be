version: 2
title: Runge-Kutta orders at equal cost
hypothesis: Given 800 evaluations of the right-hand side, classical RK4 integrates a damped pendulum over 10 time units more accurately than the explicit midpoint rule.
unit: one random initial state and damping, compared with a DOP853 solution at tolerance 1e-12
conditions:
  midpoint: 400 steps of two evaluations
  rk4: 200 steps of four evaluations
metrics:
  log10_error: {better: lower}
claims:
  - {test: difference, metric: log10_error, treatment: rk4, baseline: midpoint, min_effect: 1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 16}
