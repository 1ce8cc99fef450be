version: 2
title: Jacobi preconditioning for badly scaled systems
hypothesis: On 60 by 60 positive definite systems whose variables differ in scale by up to a factor of 30, Jacobi preconditioning cuts the conjugate-gradient iterations needed for a relative residual of 1e-8.
unit: one random system
conditions:
  plain: conjugate gradients
  jacobi: conjugate gradients preconditioned by the diagonal
metrics:
  iterations: {better: lower, range: [0, null]}
mechanisms:
  inverse_diagonal: builds the preconditioner from the diagonal of the matrix
claims:
  - {test: difference, metric: iterations, treatment: jacobi, baseline: plain, min_effect: 30, mechanism: inverse_diagonal}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
