title: Averaging past weeks for call volumes
hypothesis: For simulated daily call counts with a fixed weekly pattern and a slowly drifting level, a same-weekday average over several past weeks has lower error than the seasonal naive forecast.
unit: one simulated call centre, 280 days of history and 84 rolling forecasts
conditions:
  seasonal_naive: the count seven days earlier
  weekday_average: mean of the same weekday over past weeks, their number chosen on the history
metrics:
  mae: {better: lower, range: [0, null]}
claims:
  - {test: difference, metric: mae, treatment: weekday_average, baseline: seasonal_naive, min_effect: 1}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
