"""Prints the share of the bins' room that is wasted, on items that the seed draws."""

import json
import random
import sys

from packer import pack

draw = random.Random(int(sys.argv[1]))
items = [draw.uniform(0.05, 0.7) for _ in range(200)]
bins = pack(items)
assert sorted(item for contents in bins for item in contents) == sorted(items)
assert all(sum(contents) <= 1 for contents in bins)
print(json.dumps({"waste": 1 - sum(items) / len(bins)}))
