design:
  kind: prediction
  data: dwellings
  target: heat_mwh
