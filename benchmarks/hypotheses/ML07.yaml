version: 2
title: Which features of a text classify best, and which are quickest?
hypothesis: TF-IDF with an SVM is best, hashing is quicker, and counts with naive Bayes can come close.
design: {kind: prediction, data: [news_4, news_8, made_up], target: topic, features: [text]}
conditions:
  counts_bayes: word counts and naive Bayes
  tfidf_bayes: TF-IDF and naive Bayes
  tfidf_svm: TF-IDF and a linear SVM
  hashed_svm: hashed words and a linear SVM
metrics:
  f1: {score: f1_macro}
  seconds: {better: lower, range: [0, null], repeatable: false}  # to make the features and fit
claims:
  - hypothesis: "H1: On two corpora or more, TF-IDF with an SVM has a higher macro F1 than each other pipeline."
    test: difference
    metric: f1
    treatment: tfidf_svm
    baseline: [counts_bayes, tfidf_bayes, hashed_svm]
    min_effect: 0
    at_least: 2
  - hypothesis: "H2: On two corpora or more, hashing saves a fifth of the time of TF-IDF with the same classifier."
    test: difference
    metric: seconds
    treatment: hashed_svm
    baseline: tfidf_svm
    min_effect: 0.2
    relative: true
    at_least: 2
  - hypothesis: "H3: On some corpus, the macro F1 of counts with naive Bayes is within 0.05 of that of TF-IDF with an SVM."
    test: equivalence
    metric: f1
    treatment: counts_bayes
    baseline: tfidf_svm
    margin: 0.05
    at_least: 1
stages:
  mini_pilot: {trials: 3}
  pilot: {trials: 10}
  full: {trials: 10}
