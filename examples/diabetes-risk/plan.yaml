# First: ascientist data add diabetes. There is no code: the claims name the table's columns.
version: 2
title: Does diabetes progress further in patients with a higher body mass index or blood pressure?
hypothesis: Each of the two goes with a higher score of progression a year later, at the same age, sex and level of the other.
design:
  kind: observations
  data: diabetes
claims:
  - hypothesis: Progression rises with the body mass index.
    test: association
    outcome: target
    predictor: bmi
    direction: positive
    adjust: [age, sex, bp]
    min_effect: 0
  - hypothesis: Progression rises with blood pressure.
    test: association
    outcome: target
    predictor: bp
    direction: positive
    adjust: [age, sex, bmi]
    min_effect: 0
limits:
  - The patients were observed and not treated, so neither claim is about a cause.
