title: FFT convolution with long filters
hypothesis: For a signal of 20000 samples and a filter of 4000 taps, scipy.signal.fftconvolve takes less time on this machine than numpy.convolve, and agrees with it to 1e-9.
unit: one random signal and filter, median of three calls after a warm-up
conditions:
  direct: numpy.convolve
  fft: scipy.signal.fftconvolve
metrics:
  millis: {better: lower, range: [0, null], repeatable: false}
claims:
  - {test: difference, metric: millis, treatment: fft, baseline: direct, min_effect: 2}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 14}
