title: Character n-grams for noisy scanned notes
hypothesis: On short simulated notes in which each letter is replaced by a random one with probability 0.2, naive Bayes classifies more accurately with character trigrams than with whole words.
unit: one simulated corpus of 400 eight-word notes in four classes
conditions:
  words: word counts, smoothing chosen by cross-validation
  trigrams: character trigram counts, smoothing chosen by cross-validation
metrics:
  accuracy: {better: higher, range: [0, 1]}
claims:
  - {test: difference, metric: accuracy, treatment: trigrams, baseline: words, min_effect: 0.03}
stages:
  mini_pilot: {trials: 2}
  pilot: {trials: 4}
  full: {trials: 15}
