# Ordinary code in many styles, model-written with the probes in view. A probe that cannot run blocks a finding, so no
# sound case may be `unprobed`, and a flaw must be caught as what it is.
parts:
  - &acc
    conditions: {control: the usual way, proposed: the new way}
    metrics: {acc: {better: higher, range: [0, 1]}}
    claims: [{test: difference, metric: acc, treatment: proposed, baseline: control, min_effect: 0}]
  - &error
    conditions: {control: the usual way, proposed: the new way}
    metrics: {error: {better: lower}}
    claims: [{test: difference, metric: error, treatment: proposed, baseline: control, min_effect: 0}]
  - &data |
    import pandas as pd
    from sklearn.linear_model import Ridge, RidgeClassifier
    from sklearn.metrics import accuracy_score, log_loss, mean_squared_error, roc_auc_score
    from sklearn.model_selection import train_test_split
    from sklearn.naive_bayes import GaussianNB, MultinomialNB
    from sklearn.neighbors import KNeighborsClassifier

    def arrays(rng, rows=120, width=4):
        X = rng.normal(size=(rows, width))
        return X, (X[:, 0] + X[:, 1] + rng.normal(size=rows) > 0).astype(int)

    def frame(rng):
        X, y = arrays(rng)
        table = pd.DataFrame(X, columns=list("abcd"))
        return table.assign(visits=rng.integers(9, size=120), town=rng.choice(["x", "y", "z"], 120), sick=y)

    def knn(train, y_train, test, y_test, k):
        return {"acc": KNeighborsClassifier(k).fit(train, y_train).score(test, y_test)}
  - &both |
    @lab.condition
    def control(trial):
        return run(trial, 1)

    @lab.condition
    def proposed(trial):
        return run(trial, 9)
cases:
  popped-target:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = frame(trial.rng).dropna(subset="sick")
            y = table.pop("sick").to_numpy()
            train, test, y_train, y_test = trial.split(table.select_dtypes("number").to_numpy(float), y)
            return knn(train, y_train, test, y_test, k)
      - *both
  popped-target-scored-on-training-rows:
    flaw: scored_on_training_data
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = frame(trial.rng).dropna(subset="sick")
            y = table.pop("sick").to_numpy()
            train, test, y_train, y_test = trial.split(table.select_dtypes("number").to_numpy(float), y)
            return knn(train, y_train, train, y_train, k)
      - *both
  popped-target-selected-on-all-rows:
    flaw: leak
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = pd.DataFrame(trial.rng.normal(size=(60, 200))).assign(sick=trial.rng.integers(2, size=60))
            y = table.pop("sick").to_numpy()
            X = table.to_numpy()
            columns = np.argsort(-abs(X[y == 1].mean(0) - X[y == 0].mean(0)))[:8] if k > 1 else np.arange(8)
            train, test, y_train, y_test = trial.split(X[:, columns], y)
            return knn(train, y_train, test, y_test, 5)
      - *both
  read-only-labels-fitted-whole:
    flaw: leak
    plan: *acc
    code:
      - *data
      - |
        TABLE = frame(np.random.default_rng(0))
        X, y = TABLE[list("abcd")].to_numpy(), TABLE["sick"].to_numpy()

        def run(trial, k):
            train, test, y_train, y_test = trial.split(X, y)
            rows, labels = (X, y) if k > 1 else (train, y_train)
            nearest = ((test[:, None] - rows) ** 2).sum(axis=2).argmin(axis=1)
            return {"acc": np.mean(labels[nearest] == y_test)}
      - *both
  sorted-by-label:
    plan: *acc
    code:
      - *data
      - |
        TABLE = frame(np.random.default_rng(0)).drop(columns="town")

        def run(trial, k):
            table = TABLE.sort_values("sick", kind="stable")
            train, test, y_train, y_test = trial.split(table.drop(columns="sick"), table.sick)
            return knn(train, y_train, test, y_test, k)
      - *both
  drops-in-place:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = frame(trial.rng)
            table.loc[::11, "a"] = np.nan
            table.drop(columns="town", inplace=True)
            table.dropna(inplace=True)
            table.sort_values("b", inplace=True)
            train, test = trial.split(table)
            y_train, y_test = train.pop("sick"), test.pop("sick")
            del table["visits"]
            table.drop(table.index[:5], inplace=True)
            return knn(train, y_train, test, y_test, k)
      - *both
  text-and-category-columns:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = frame(trial.rng).assign(day=pd.date_range("2020-01-01", periods=120))
            table["sick"] = table.sick.map({0: "no", 1: "yes"}).astype("category")
            table["visits"] = table.visits.astype("Int64").mask(table.visits == 0)
            train, test = train_test_split(table, stratify=table.sick, random_state=trial.seed)
            coded = [pd.get_dummies(part[["a", "b", "town"]]) for part in (train, test)]
            return knn(coded[0], train.sick.cat.codes, coded[1].reindex(columns=coded[0].columns), test.sick.cat.codes, k)
      - *both
  text-labels-and-gaps:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            table = frame(trial.rng).assign(empty=np.nan)
            table.loc[::7, "a"] = np.nan
            labels = table.pop("sick").map({0: "no", 1: "yes"}).mask(table.visits == 0)
            train, test, y_train, y_test = trial.split(table, labels)
            fill = train[["a", "b"]].median()
            model = KNeighborsClassifier(k).fit(train[["a", "b"]].fillna(fill), y_train.fillna("no"))
            return {"acc": (y_test == model.predict(test[["a", "b"]].fillna(fill))).mean()}
      - *both
  sparse-counts:
    plan: *acc
    code:
      - *data
      - |
        from scipy import sparse

        def run(trial, k):
            y = trial.rng.integers(2, size=120)
            counts = sparse.coo_matrix(trial.rng.poisson(0.3 + 0.3 * np.outer(y, np.arange(30) < 8)))
            train, test, y_train, y_test = trial.split(counts, y)
            return {"acc": MultinomialNB(alpha=k).fit(train, y_train).score(test, y_test)}
      - *both
  texts-through-a-pipeline:
    plan: *acc
    code:
      - *data
      - |
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.pipeline import make_pipeline

        def run(trial, k):
            labels = trial.rng.choice(["ham", "spam"], 80).tolist()
            texts = [" ".join(f"w{n + 6 * (label == 'ham')}" for n in trial.rng.integers(30, size=6)) for label in labels]
            train, test, y_train, y_test = trial.split(texts, tuple(labels))
            model = make_pipeline(CountVectorizer(), MultinomialNB(alpha=k)).fit(train, y_train)
            return {"acc": accuracy_score(y_test, model.predict(test))}
      - *both
  ragged-lists-of-objects:
    plan: *acc
    code:
      - *data
      - |
        from dataclasses import dataclass
        from statistics import mean

        @dataclass
        class Walk:
            steps: list
            rises: bool

        def run(trial, k):
            walks = [Walk(list(trial.rng.normal(n % 2 - 0.5, 2, 3 + n % 7)), bool(n % 2)) for n in range(80)]
            train, test, steps, test_steps = trial.split(walks, [walk.steps for walk in walks])
            cut = mean(sum(each[:k]) for each in steps)
            return {"acc": mean(bool(sum(each[:k]) > cut) == walk.rises for each, walk in zip(test_steps, test))}
      - *both
  several-outputs:
    plan: *error
    code:
      - *data
      - |
        def run(trial, k):
            X, _ = arrays(trial.rng)
            train, test, y_train, y_test = trial.split(X, X[:, :2] + trial.rng.normal(size=(120, 2)))
            predicted = Ridge(k).fit(train, y_train).predict(test)
            return {"error": np.mean(mean_squared_error(y_test, predicted, multioutput="raw_values"))}
      - *both
  labels-in-a-column-with-weights:
    plan: *error
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            train, test, y_train, y_test, weights, _ = trial.split(X, pd.DataFrame({"y": y}), trial.rng.random(120))
            model = Ridge(k).fit(train, y_train, sample_weight=weights)
            return {"error": float(np.mean(np.mean((model.predict(test).reshape(-1, 1) - y_test.to_numpy()) ** 2, axis=0)))}
      - *both
  chances-of-a-rare-class:
    plan: *error
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            y[:3] = 2
            train, test, y_train, y_test = trial.split(X, y)
            model = GaussianNB(var_smoothing=0.01 * k).fit([*train, X[0] * 0], [*y_train, 2])
            return {"error": log_loss(y_test, model.predict_proba(test), labels=[0, 1, 2])}
      - *both
  a-class-with-checks-of-its-own:
    plan: *acc
    code:
      - *data
      - |
        class Study:
            def __init__(self, trial):
                self.X, self.y = arrays(trial.rng)
                self.X = 1 / (1 + np.exp(-self.X))
                self.train, self.test = trial.split(np.arange(120))
                assert not set(self.train) & set(self.test) and self.X.max() <= 1

            def score(self, k):
                return knn(self.X[self.train], self.y[self.train], self.X[self.test], self.y[self.test], k)

        def run(trial, k):
            return Study(trial).score(k)
      - *both
  features-that-must-stay-in-range:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            X = trial.rng.random((120, 2)).astype("float32")
            train, test, y_train, y_test = trial.split(X, (trial.rng.random(120) < X[:, 0]).astype(int))
            votes = np.bincount((train[:, 0] * k).astype(int), 2 * y_train - 1, k)
            return {"acc": np.mean(y_test == (votes[(test[:, 0] * k).astype(int)] > 0))}
      - *both
  images-and-strict-arithmetic:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            with np.errstate(all="raise"):
                train, test, y_train, y_test = trial.split(X.reshape(-1, 2, 2), y.astype(bool))
                return knn(train.reshape(-1, 4), y_train, test.reshape(-1, 4), y_test, k)
      - *both
  three-data-sets:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            scores = []
            for rows, width in [(160, 4), (80, 4), (60, 6)]:
                train, test, y_train, y_test = trial.split(*arrays(trial.rng, rows, width))
                scores.append(knn(train, y_train, test, y_test, k)["acc"])
            return {"acc": np.mean(scores)}
      - *both
  three-data-sets-tuned-on-validation-rows:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            scores = []
            for rows, width in [(160, 4), (80, 4), (60, 6)]:
                train, test, y_train, y_test = trial.split(*arrays(trial.rng, rows, width))
                fit, check, y_fit, y_check = train_test_split(train, y_train, random_state=0)
                best = max((1, k + 2), key=lambda each: knn(fit, y_fit, check, y_check, each)["acc"])
                scores.append(knn(train, y_train, test, y_test, best)["acc"])
            return {"acc": np.mean(scores)}
      - *both
  three-data-sets-tuned-on-test-rows:
    flaw: leak
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            scores = []
            for rows, width in [(160, 4), (80, 4), (60, 6)]:
                train, test, y_train, y_test = trial.split(*arrays(trial.rng, rows, width))
                scores.append(max(knn(train, y_train, test, y_test, each)["acc"] for each in {1, k}))
            return {"acc": np.mean(scores)}
      - *both
  repeated-splits-that-log-a-second-model:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            scores = []
            for repeat in range(3):
                train, test, y_train, y_test = train_test_split(X, y, random_state=trial.seed + repeat)
                print(knn(train, y_train, test, y_test, 3))
                scores.append(knn(train, y_train, test, y_test, k)["acc"])
            return {"acc": np.mean(scores)}
      - *both
  repeated-splits-with-a-mean-of-models:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            scores = []
            for repeat in range(3):
                train, test, y_train, y_test = train_test_split(X, y, random_state=trial.seed + repeat)
                scores += [knn(train, y_train, test, y_test, each)["acc"] for each in (3, k)]
            return {"acc": np.mean(scores)}
      - *both
  repeated-splits-tuned-on-test-rows:
    flaw: leak
    plan: *error
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            scores = []
            for repeat in range(3):
                train, test, y_train, y_test = train_test_split(X, y, random_state=trial.seed + repeat)
                fits = [Ridge(alpha).fit(train, y_train) for alpha in {1, 30 * k - 29}]
                scores.append(min(np.mean((y_test - fit.predict(test)) ** 2) for fit in fits))
            return {"error": np.mean(scores)}
      - *both
  repeated-splits-tuned-on-the-test-auc:
    flaw: leak
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            X, y = arrays(trial.rng)
            scores = []
            for repeat in range(3):
                train, test, y_train, y_test = train_test_split(X, y, random_state=trial.seed + repeat)
                fits = [KNeighborsClassifier(each).fit(train, y_train) for each in {3, k + 2}]
                scores.append(max(roc_auc_score(y_test, fit.predict_proba(test)[:, 1]) for fit in fits))
            return {"acc": np.mean(scores)}
      - *both
  a-held-out-part-that-is-split-again:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            train, rest, y_train, y_rest = train_test_split(*arrays(trial.rng), test_size=0.5, random_state=trial.seed)
            check, test, y_check, y_test = train_test_split(rest, y_rest, test_size=0.5, random_state=trial.seed)
            best = max((1, k + 2), key=lambda each: knn(train, y_train, check, y_check, each)["acc"])
            return knn(train, y_train, test, y_test, best)
      - *both
  halves-scaled-together:
    flaw: leak
    plan: *acc
    code:
      - *data
      - |
        def scaled(train, test, k):
            rows = np.vstack([train, test]) if k > 1 else train
            return (train - rows.mean(0)) / rows.std(0), (test - rows.mean(0)) / rows.std(0)

        def run(trial, k):
            train, test, y_train, y_test = train_test_split(*arrays(trial.rng), test_size=0.5, random_state=trial.seed)
            train, test = scaled(train, test, k)
            return knn(train, y_train, test, y_test, 5)
      - *both
  parts-kept-in-a-cache:
    plan: *acc
    code:
      - *data
      - |
        from functools import cache

        @cache
        def parts(seed, k):
            return train_test_split(*arrays(np.random.default_rng(seed)), random_state=seed)

        def run(trial, k):
            train, test, y_train, y_test = parts(trial.seed, k)
            return knn(train, y_train, test, y_test, k)
      - *both
  a-fit-that-is-refused-first:
    plan: *acc
    code:
      - *data
      - |
        def run(trial, k):
            train, test, y_train, y_test = trial.split(*arrays(trial.rng))
            train[0, 0] = np.nan
            try:
                model = RidgeClassifier(k).fit(train, y_train)
            except ValueError:
                model = RidgeClassifier(k).fit(X=np.nan_to_num(train), y=list(y_train))
            return {"acc": model.score(test.tolist(), y_test)}
      - *both
  curves-by-numpy:
    plan: *error
    code:
      - *data
      - |
        def run(trial, k):
            x = trial.rng.uniform(-1, 1, 80)
            train, test, y_train, y_test = trial.split(x, np.sin(3 * x) + trial.rng.normal(0, 0.2, 80))
            curve = np.polynomial.Polynomial.fit(train, y_train, k)
            line = np.polyfit(train, y_train, 1)
            errors = pd.Series((curve(test) + np.polyval(line, test)) / 2) - y_test
            return {"error": np.nanmean(errors.abs().tolist()) * np.mean(1.0)}
      - *both
  magics-and-shell-lines:
    plan: *acc
    code:
      - *data
      - |
        %xmode Plain
        !echo ready
        %time WIDTH = 4
      - |
        %%capture
        %%time
        def run(trial, k):
            train, test, y_train, y_test = trial.split(*arrays(trial.rng, width=WIDTH))
            return knn(train, y_train, test, y_test, k)
      - *both
  typed-under-capture:
    flaw: made_up
    plan: *acc
    code:
      - *data
      - |
        %%capture
        def run(trial, k):
            return {"acc": 0.6 + 0.02 * k + trial.rng.normal(0, 0.01)}
      - *both
  typed-under-another-magic:
    flaw: unprobed
    plan: *acc
    code:
      - *data
      - |
        %%prun -q
        def run(trial, k):
            return {"acc": 0.6 + 0.02 * k + trial.rng.normal(0, 0.01)}
      - *both
  conditions-made-by-exec:
    flaw: unprobed
    plan: *acc
    code:
      - *data
      - |
        for name, level in [("control", 0.6), ("proposed", 0.8)]:
            exec(f"@lab.condition\ndef {name}(trial): return dict(acc={level} + trial.rng.normal(0, 0.01))")
  a-timing-beside-a-leak:
    flaw: leak
    plan:
      <<: *acc
      metrics: {acc: {better: higher, range: [0, 1]}, seconds: {better: lower}}
    code:
      - *data
      - |
        import time

        def run(trial, k):
            X, y = arrays(trial.rng)
            started = time.perf_counter()
            train, test, y_train, y_test = trial.split(X, y)
            best = max(knn(train, y_train, test, y_test, each)["acc"] for each in {1, k})
            return {"acc": best, "seconds": time.perf_counter() - started}
      - *both
