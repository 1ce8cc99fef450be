title: Calibrating naive Bayes on correlated features
hypothesis: On simulated tables whose features are noisy repeats of three latent measurements, sigmoid calibration lowers the test Brier score of Gaussian naive Bayes.
unit: one simulated table of 1200 rows and 18 features
conditions:
  plain: Gaussian naive Bayes
  calibrated: the same model with a sigmoid fitted to out-of-fold predictions on the training rows
metrics:
  brier: {better: lower, range: [0, 1]}
mechanisms:
  calibrate: maps the predicted probabilities through a sigmoid fitted on training folds
claims:
  - {test: difference, metric: brier, treatment: calibrated, baseline: plain, min_effect: 0.01, mechanism: calibrate}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
