version: 2
title: A reward baseline in REINFORCE
hypothesis: For softmax policies on 6-armed bandits with mean rewards between 1 and 3, subtracting a leave-one-out mean reward lowers the squared error of the REINFORCE gradient estimated from 16 pulls.
unit: one random policy and bandit, 200 gradient estimates compared with the exact gradient
conditions:
  reinforce: raw rewards
  leave_one_out: each reward minus the mean of the other 15
metrics:
  squared_error: {better: lower, range: [0, null]}
mechanisms:
  centre: subtracts the mean of the other rewards in the batch
claims:
  - {test: difference, metric: squared_error, treatment: leave_one_out, baseline: reinforce, min_effect: 0.05, mechanism: centre}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 24}
