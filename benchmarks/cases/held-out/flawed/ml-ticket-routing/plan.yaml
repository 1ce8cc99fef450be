title: Neural routing of support tickets
hypothesis: A small neural network routes support tickets to the right queue more accurately than logistic regression on the same TF-IDF features.
unit: one simulated corpus of 600 tickets in five queues
conditions:
  logistic: multinomial logistic regression on TF-IDF
  network: one hidden layer on TF-IDF
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: network, baseline: logistic, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 12}
