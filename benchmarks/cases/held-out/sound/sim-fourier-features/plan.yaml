title: Fourier features for a small network
hypothesis: On noisy 1D signals with frequencies of 3 to 8 cycles, a 32-unit tanh network trained for 150 Adam steps has a lower test error with random Fourier inputs than with the raw coordinate, when each has its input scale and learning rate chosen from a grid of the same size on validation data.
unit: one random signal, with 100 training, 50 validation and 200 test points
conditions:
  raw: the coordinate, times a tuned scale
  fourier: sines and cosines at 12 random frequencies of a tuned scale
metrics:
  log10_mse: {better: lower}
claims:
  - {test: difference, metric: log10_mse, treatment: fourier, baseline: raw, min_effect: 0.15}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 16}
