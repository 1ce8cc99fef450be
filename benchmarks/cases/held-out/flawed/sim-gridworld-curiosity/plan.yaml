title: A visit bonus in an open room
hypothesis: A count-based bonus makes Q-learning reach the goal of a small open room more often than epsilon-greedy exploration does.
unit: one 5 by 5 room with a random goal, 60 episodes of at most 50 steps
conditions:
  epsilon_greedy: Q-learning with epsilon 0.1
  curious: the same, choosing actions with a bonus for those rarely tried
metrics:
  success: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: success, treatment: curious, baseline: epsilon_greedy, min_effect: 0.3}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
