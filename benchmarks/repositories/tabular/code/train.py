import argparse
import csv
from pathlib import Path

from features import Encoder
from model import HeatModel

TARGET = "heat_mwh"


def read_rows(path):
    with Path(path).open(newline="") as f:
        return list(csv.DictReader(f))


def main():
    ap = argparse.ArgumentParser()
    ap.add_argument("--train", required=True)
    ap.add_argument("--test", required=True)
    ap.add_argument("--out", required=True)
    ap.add_argument("--seed", type=int, default=0)
    args = ap.parse_args()

    train, test = read_rows(args.train), read_rows(args.test)
    y = [float(row.pop(TARGET)) for row in train]

    enc = Encoder().fit(train)
    model = HeatModel(seed=args.seed).fit(enc.transform(train), y)
    pred = model.predict(enc.transform(test))

    with Path(args.out).open("w") as f:
        f.write(TARGET + "\n")
        f.writelines(f"{p:.4f}\n" for p in pred)
    print(f"trained on {len(train)} dwellings, wrote {len(pred)} predictions")


if __name__ == "__main__":
    main()
