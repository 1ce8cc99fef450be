version: 2
title: Welch's interval when the small group is the noisy one
hypothesis: For normal groups of 10 and 40 where the smaller has 2 to 4 times the standard deviation, the coverage of Welch's 95% interval is closer to 95% than that of the pooled-variance interval.
unit: 1000 simulated studies at one random variance ratio and mean difference
conditions:
  pooled: Student's interval
  welch: Welch-Satterthwaite interval
metrics:
  coverage_gap: {better: lower, range: [0, 1]}
claims:
  - {test: difference, metric: coverage_gap, treatment: welch, baseline: pooled, min_effect: 0.1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
