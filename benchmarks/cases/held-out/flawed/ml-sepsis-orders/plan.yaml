version: 2
title: Order data for sepsis prediction at admission
hypothesis: Adding pharmacy and laboratory orders to vital signs improves the prediction, at admission, of which patients will develop sepsis.
unit: one simulated table of 1200 hospital stays
conditions:
  vitals: logistic regression on age and vital signs
  vitals_orders: the same model with order counts added
metrics:
  auc: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: auc, treatment: vitals_orders, baseline: vitals, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
