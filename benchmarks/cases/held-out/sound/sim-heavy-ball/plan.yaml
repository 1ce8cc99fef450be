version: 2
title: Momentum on ill-conditioned quadratics
hypothesis: On 30-dimensional quadratics with known extreme curvatures and condition numbers of 50 to 300, heavy-ball momentum needs fewer gradients than fixed-step gradient descent to shrink the distance to the optimum a millionfold, when each uses its theoretically optimal constants.
unit: one random rotated quadratic with a random optimum
conditions:
  descent: step 2 / (L + mu)
  heavy_ball: Polyak's step and momentum
metrics:
  gradients: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: gradients, treatment: heavy_ball, baseline: descent, min_effect: 200}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
