title: An adaptive test for a shift in location
hypothesis: At the 5% level, a test that adapts its trimming to the sample is more powerful than Welch's test for small, mildly heavy-tailed samples.
unit: 400 simulated studies with 15 observations a group
conditions:
  welch: Welch's t test
  adaptive: t test on samples trimmed by a data-driven amount
metrics:
  power: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: power, treatment: adaptive, baseline: welch, min_effect: 0.05}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
