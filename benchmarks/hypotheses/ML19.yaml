version: 2
title: Do unlabelled rows help a classifier on small tables?
hypothesis: They help when labels are few, spreading does as well as propagation, and more labels help self-training.
design: {kind: prediction, data: [breast_cancer, wine, digits], target: target}
method: The setting `labelled` is the share of the training rows whose labels a condition may use.
over:
  labelled: [0.1, 0.2]
conditions:
  supervised: logistic regression on the labelled rows alone
  propagation: label propagation with an RBF kernel
  spreading: label spreading with an RBF kernel
  self_training: logistic regression that labels the rest itself
metrics:
  accuracy: {score: accuracy}
claims:
  - hypothesis: "H1: With a tenth labelled, one of the three gains 3 points over supervision alone on two tables or more."
    test: difference
    metric: accuracy
    treatment: {any_of: [propagation, spreading, self_training], same: true}
    baseline: supervised
    min_effect: 0.03
    where: {labelled: 0.1}
    at_least: 2
  - hypothesis: "H2: With a tenth labelled, spreading is at least as accurate as propagation on two tables or more."
    test: no_worse
    metric: accuracy
    treatment: spreading
    baseline: propagation
    margin: 0.0001
    where: {labelled: 0.1}
    at_least: 2
  - hypothesis: "H3: Doubling the labels gives self-training one more point on two tables or more."
    test: change
    condition: self_training
    metric: accuracy
    factor: labelled
    levels: [0.1, 0.2]
    direction: positive
    min_effect: 0.01
    at_least: 2
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 10}
