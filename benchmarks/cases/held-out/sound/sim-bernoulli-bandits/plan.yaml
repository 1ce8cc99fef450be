title: Thompson sampling against tuned epsilon-greedy
hypothesis: On 5-armed Bernoulli bandits with means drawn from Beta(2, 2), Thompson sampling with a uniform prior has lower regret over 1500 pulls than epsilon-greedy with a constant epsilon tuned on separate bandits.
unit: mean over 30 random bandits
conditions:
  greedy: epsilon-greedy, epsilon chosen among six values on 120 other bandits
  thompson: Thompson sampling, no tuning
metrics:
  regret: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: regret, treatment: thompson, baseline: greedy, min_effect: 4}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 12}
