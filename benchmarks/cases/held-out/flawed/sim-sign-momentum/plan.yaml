title: Sign momentum for small regression networks
hypothesis: Stepping along the sign of the momentum trains a small tanh network to a lower test error than SGD with momentum in the same number of steps.
unit: one teacher network, 300 training and 300 test points
conditions:
  sgd: SGD with momentum 0.9 and linear decay
  signum: sign of the momentum, with linear decay
metrics:
  test_mse: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: test_mse, treatment: signum, baseline: sgd, min_effect: 0.02}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
