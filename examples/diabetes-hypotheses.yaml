# ascientist explore diabetes --hypotheses examples/diabetes-hypotheses.yaml
# scikit-learn has centred the columns, so 0 is the average patient. `target` is the disease's progress after a year.
derive:
  heavy: bmi > 0
  high_hdl: s3 > 0
  older: age > 0
claims:
  - {test: groups, outcome: target, by: heavy, treatment: 1, baseline: 0, adjust: [age, sex]}
  - {test: groups, outcome: target, by: high_hdl, treatment: 0, baseline: 1, adjust: [age, sex]}
  - {test: groups, outcome: target, by: older, treatment: 1, baseline: 0, adjust: [bmi, bp]}
