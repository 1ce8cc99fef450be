# First: ascientist data add examples/plurals/nouns.csv
version: 2
title: Do three spelling rules make more English plurals right than adding an s?
hypothesis: Rules for nouns that end in a hiss, in y and in f get more plurals right than always adding an s.
design:
  kind: items
  data: nouns
  id: noun
  answer: plural
  by: [topic]
conditions:
  add_s: always adds an s
  rules: adds es after a hiss, turns y after a consonant into ies, and f or fe into ves; else adds an s
metrics:
  right: {score: exact_match}
mechanisms:
  respell: applies the three rules; without it the noun gets an s
claims:
  - {test: difference, metric: right, treatment: rules, baseline: add_s, min_effect: 0.05, mechanism: respell}
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 25}
  full: {trials: all}
limits:
  - A model wrote the list of nouns and their plurals. It is no random sample of English.
