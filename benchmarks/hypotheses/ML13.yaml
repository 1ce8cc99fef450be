version: 2
title: Which kernel gives a Gaussian process the best predictive density?
hypothesis: A smooth kernel is best on both functions, and the polynomial falls well behind on one.
over:
  function: [one_input, five_inputs]
conditions:
  rbf: the squared exponential kernel
  matern_52: Matern's kernel of order 5/2
  matern_32: Matern's kernel of order 3/2
  polynomial: a kernel of the second degree
metrics:
  nll: {better: lower}
  rmse: {better: lower, range: [0, null]}
claims:
  - hypothesis: "H1: On each function, RBF or Matern 5/2 has a lower NLL than both remaining kernels."
    test: difference
    metric: nll
    treatment: {any_of: [rbf, matern_52]}
    baseline: [matern_32, polynomial]
    min_effect: 0
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 30}
limits:
  - "H2: Its percentage is of the winner's NLL, and `relative` takes a share of the baseline's. One converts into the other only while both are positive, and an NLL need not be."
  - "H3: It says that two metrics rank the kernels differently. No test compares rankings."
