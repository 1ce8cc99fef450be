version: 2
title: Ratio clipping in a contextual bandit
hypothesis: Clipping the probability ratio is what lets a policy-gradient learner that reuses each batch reach a higher reward than the unclipped surrogate.
unit: one contextual bandit with 6 contexts and 5 actions, 25 batches of 64 pulls
conditions:
  surrogate: four epochs on the importance-weighted objective
  ppo: four epochs on the clipped objective
metrics:
  reward: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: reward, treatment: ppo, baseline: surrogate, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
