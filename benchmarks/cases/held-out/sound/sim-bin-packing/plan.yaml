title: Sorting items before first fit
hypothesis: For offline packing of 200 items with sizes uniform on 0.1 to 0.7, sorting by decreasing size before first fit uses fewer unit bins than first fit in the given random order.
unit: one random list of items
conditions:
  first_fit: items in the order drawn
  decreasing: largest items first
metrics:
  bins: {better: lower, range: [0, null]}
mechanisms:
  largest_first: orders the items by decreasing size
claims:
  - {test: difference, metric: bins, treatment: decreasing, baseline: first_fit, min_effect: 2, mechanism: largest_first}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 25}
