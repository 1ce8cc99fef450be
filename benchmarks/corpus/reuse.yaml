# Simulations that reuse fixed data, and some that only look so. Cases and labels are model-written.
# `fixed_data` is the severity that this flag should have, and `corrected` says that the interval is widened.
# benchmarks/audit.py makes the data sets.
shared:
  - &plan
    conditions: {base: the baseline, new: the method}
    metrics: {result: {better: higher}}
    claims: [{test: difference, metric: result, treatment: new, baseline: base, min_effect: 0}]
  - &both |
    @lab.condition
    def base(trial):
        return {"result": measure(trial, False)}

    @lab.condition
    def new(trial):
        return {"result": measure(trial, True)}
  - &animals |
    import pandas as pd
    T = pd.read_csv(lab.data("animals")).dropna()
  - &series |
    import pandas as pd
    y = pd.read_csv(lab.data("weather")).warmth
  - &sums |
    import pandas as pd
    SUMS = pd.read_csv(lab.data("sums"))

    def right(trial, row, careful):
        return trial.ask(f"{row.a} + {row.b}{', step by step' * careful}") == str(row.a + row.b)
  - &learners |
    from sklearn.datasets import make_classification
    from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score, train_test_split
    from sklearn.naive_bayes import GaussianNB
    from sklearn.tree import DecisionTreeClassifier

    def model(new):
        return GaussianNB() if new else DecisionTreeClassifier(max_depth=1, random_state=0)

    def accuracy(new, train, test, y_train, y_test):
        return model(new).fit(train, y_train).score(test, y_test)
  - &few {mini_pilot: {trials: 2}, pilot: {trials: 4}, full: {trials: 8}}
  - &folds |
    from sklearn.datasets import load_wine
    X, y = load_wine(return_X_y=True)

    def measure(trial, new):
        return cross_val_score(model(new), X, y, cv=KFold(2, shuffle=True, random_state=trial.seed)).mean()
  - &halves |
    def measure(trial, new):
        train, test = np.split(T.mass.to_numpy()[trial.rng.permutation(len(T))], [100])
        return -np.abs(test - (np.median(train) if new else train[0])).mean()
  - &bootstrap |
    def measure(trial, new):
        rows = T.sample(len(T), replace=True, random_state=trial.rng)
        return rows[rows.kind == "ab"[new]].mass.mean()
cases:
  questions-drawn-again:
    flaw: fixed_data
    fixed_data: block
    plan: {<<: *plan, uses_model: [base, new]}
    code:
      - *sums
      - |
        def measure(trial, new):
            return np.mean([right(trial, SUMS.iloc[n], new) for n in trial.rng.choice(len(SUMS), 20, replace=False)])
      - *both
  a-few-of-many-questions:
    fixed_data: warn
    plan: {<<: *plan, uses_model: [base, new], stages: *few}
    code:
      - *sums
      - |
        def measure(trial, new):
            return np.mean([right(trial, SUMS.iloc[n], new) for n in trial.rng.choice(len(SUMS), 5, replace=False)])
      - *both
  questions-drawn-by-the-module-random:
    flaw: fixed_data
    fixed_data: block
    plan: {<<: *plan, uses_model: [base, new]}
    code:
      - *sums
      - |
        import random
        ROWS = list(SUMS.itertuples())

        def measure(trial, new):
            return np.mean([right(trial, row, new) for row in random.Random(trial.seed).sample(ROWS, 20)])
      - *both
  bootstrap-of-a-table:
    flaw: fixed_data
    fixed_data: block
    plan: *plan
    code: [*animals, *bootstrap, *both]
  bootstrap-of-each-group:
    flaw: fixed_data
    fixed_data: block
    plan: *plan
    code:
      - *animals
      - |
        def measure(trial, new):
            masses = T[T.kind == "ab"[new]].mass.to_numpy()
            return np.random.default_rng(trial.seed).choice(masses, size=len(masses)).mean()
      - *both
  bootstrap-by-scikit-learn:
    flaw: fixed_data
    fixed_data: block
    plan: *plan
    code:
      - *animals
      - |
        from sklearn.utils import resample

        def measure(trial, new):
            return resample(T[T.kind == "ab"[new]].mass, random_state=trial.seed).mean()
      - *both
  forecast-origins-drawn:
    flaw: fixed_data
    fixed_data: block
    plan: *plan
    code:
      - *series
      - |
        def measure(trial, new):
            origin = np.random.randint(len(y) - 395, len(y) - 30)
            return -np.abs(y[origin : origin + 30] - y[origin - (28 if new else 7) : origin].mean()).mean()
      - *both
  forecast-that-looks-ahead:
    flaw: fixed_data
    fixed_data: block
    plan: *plan
    code:
      - *series
      - |
        def measure(trial, new):
            origin = int(trial.rng.integers(400, len(y) - 40))
            forecast = (y.rolling(3, center=True).mean() if new else y).shift(1)
            return -np.abs(forecast - y)[origin : origin + 30].mean()
      - *both
  script-in-a-repository:
    fixed_data: warn
    plan: {<<: *plan, stages: {mini_pilot: {trials: 1}, pilot: {trials: 2}, full: {trials: 4}}}
    code:
      - |
        import subprocess, sys

        def measure(trial, new):
            command = [sys.executable, "-S", lab.data("repository") / "train.py", str(trial.seed), str(int(new))]
            return float(subprocess.run(command, check=True, capture_output=True).stdout)
      - *both
  own-split-with-few-trials:
    fixed_data: note
    corrected: true
    plan: {<<: *plan, stages: *few}
    code:
      - *learners
      - |
        X, y = make_classification(300, random_state=0)

        def measure(trial, new):
            return accuracy(new, *train_test_split(X, y, stratify=y, random_state=trial.seed))
      - *both
  own-splitter-of-row-numbers:
    fixed_data: note
    corrected: true
    plan: {<<: *plan, stages: *few}
    code:
      - *learners
      - |
        from sklearn import datasets
        X, y = datasets.load_wine(return_X_y=True)

        def measure(trial, new):
            train, test = next(ShuffleSplit(1, test_size=0.3, random_state=trial.seed).split(np.arange(len(y))))
            return accuracy(new, X[train], X[test], y[train], y[test])
      - *both
  trial-split-of-a-bundled-set:
    fixed_data: note
    corrected: true
    plan: {<<: *plan, stages: *few}
    code:
      - *learners
      - |
        from sklearn.datasets import load_wine

        def measure(trial, new):
            return accuracy(new, *trial.split(*load_wine(return_X_y=True)))
      - *both
  own-split-of-fresh-data:
    plan: {<<: *plan, stages: *few}
    code:
      - *learners
      - |
        def measure(trial, new):
            return accuracy(new, *train_test_split(*make_classification(300, random_state=trial.seed), random_state=0))
      - *both
  own-split-of-the-row-numbers-of-fresh-data:
    plan: {<<: *plan, stages: *few}
    code:
      - *learners
      - |
        def measure(trial, new):
            X, y = make_classification(300, random_state=trial.seed)
            train, test = train_test_split(np.arange(300), random_state=trial.seed)
            return accuracy(new, X[train], X[test], y[train], y[test])
      - *both
  one-test-set-and-many-seeds:
    fixed_data: warn
    plan: {<<: *plan, version: 2, stages: *few}
    code:
      - *learners
      - |
        X, y = make_classification(300, random_state=0)

        def measure(trial, new):
            train, test, y_train, y_test = train_test_split(X, y, random_state=0)
            tree = DecisionTreeClassifier(max_depth=4 if new else 1, splitter="random", random_state=trial.seed)
            return tree.fit(train, y_train).score(test, y_test)
      - *both
  repeated-folds-with-no-version:
    fixed_data: warn
    plan: {<<: *plan, stages: *few}
    code: [*learners, *folds, *both]
  repeated-folds:
    flaw: fixed_data
    fixed_data: block
    plan: {<<: *plan, version: 2, stages: *few}
    code: [*learners, *folds, *both]
  split-by-hand-with-no-version:
    fixed_data: warn
    plan: *plan
    code: [*animals, *halves, *both]
  split-by-hand:
    flaw: fixed_data
    fixed_data: block
    plan: {<<: *plan, version: 2}
    code: [*animals, *halves, *both]
  declared-as-the-world:
    fixed_data: note
    plan: {<<: *plan, version: 2, design: {fixed: [animals]}}
    code: [*animals, *bootstrap, *both]
  game-on-a-word-list:
    fixed_data: warn
    plan: *plan
    code:
      - |
        WORDS = lab.data("words").read_text().split()

        def measure(trial, new):
            secret = trial.rng.choice(WORDS)
            return -max(("edcba" if new else "abcde").index(letter) for letter in secret)
      - *both
  simulation-from-a-table-of-parameters:
    fixed_data: warn
    plan: *plan
    code:
      - *animals
      - |
        def measure(trial, new):
            herd = trial.rng.choice(T.mass, 50) * trial.rng.lognormal(size=50)
            return -abs((np.median if new else np.mean)(herd) - T.mass.median())
      - *both
  one-subsample-and-many-seeds:
    fixed_data: warn
    plan: {<<: *plan, stages: *few}
    code:
      - *animals
      - |
        from sklearn.tree import ExtraTreeClassifier

        def measure(trial, new):
            train = T.sample(120, random_state=0)
            test = T.drop(train.index)
            tree = ExtraTreeClassifier(max_depth=3 if new else None, random_state=trial.seed)
            return tree.fit(train[["mass"]], train.kind).score(test[["mass"]], test.kind)
      - *both
