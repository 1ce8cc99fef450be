version: 2
title: Which model follows the Lorenz system longest?
hypothesis: A reservoir outlasts a network on short series, and outlasts a Gaussian process only on long ones.
unit: one training series and one test series, from new starting points
over:
  length: [200, 500, 1000, 2000]
conditions:
  reservoir: an echo-state network of 300 units and spectral radius 0.9
  network: a perceptron with as many trained parameters
  process: a Gaussian process with an RBF kernel
metrics:
  valid_steps: {better: higher, range: [0, null]}
  step_rmse: {better: lower, range: [0, null]}
claims:
  - hypothesis: "H1: At both lengths up to 500, the reservoir's forecast stays valid a fifth longer than the network's."
    test: difference
    metric: valid_steps
    treatment: reservoir
    baseline: network
    min_effect: 0.2
    relative: true
    where: {length: [200, 500]}
    at_least: 2
  - hypothesis: &h2 "H2: The process lasts within a fifth of the reservoir's time at length 200, and half of it at most at 2,000."
    test: equivalence
    metric: valid_steps
    treatment: process
    baseline: reservoir
    margin: 0.2
    relative: true
    where: {length: 200}
  - hypothesis: *h2
    test: difference
    metric: valid_steps
    treatment: reservoir
    baseline: process
    min_effect: 1
    relative: true
    where: {length: 2000}
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
limits:
  - "H3: It asks for one pair of models that two metrics put in opposite orders. Two claims with `any_of` could each be met by another pair."
