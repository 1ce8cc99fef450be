title: Heavy-tailed perturbations in policy search
hypothesis: Random search with Student-t perturbations learns better regulators for a noisy double integrator than with Gaussian perturbations of the same variance.
unit: one training run of 30 updates
conditions:
  gaussian: Gaussian perturbations of the gains
  student: Student-t perturbations with 5 degrees of freedom
metrics:
  episode_return: {better: higher}
claims:
  - {test: difference, metric: episode_return, treatment: student, baseline: gaussian, min_effect: 0.5}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 24}
