title: Reflection notes for a tool-using agent
hypothesis: An agent that writes a reflection after each failed tool call completes more multi-step tasks than one that simply retries.
unit: 60 generated tasks of 3 to 7 tool calls, three attempts a call
conditions:
  retry: repeats a failed call
  reflective: stores a note on the failure and consults its notes before the next attempt
metrics:
  completed: {better: higher, range: [0, 1]}
mechanisms:
  reflect: records a note about the failed call
claims:
  - {test: difference, metric: completed, treatment: reflective, baseline: retry, min_effect: 0.05, mechanism: reflect}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 20}
