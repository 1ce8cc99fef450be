# Order-up-to rule with a moving-average forecast:
#
#     S = (L + 1) * mu + z * sigma * sqrt(L + 1)

from math import sqrt
from statistics import fmean, stdev

WINDOW = 14
Z = 1.645  # 95% cycle service level
START_UP_ORDER = 10


class Policy:
    def __init__(self, site):
        self.site = site
        self.history = []

    def observe(self, t, demand):
        self.history.append(demand)

    # t = 0 is a Monday; stock is by age, oldest first; pipeline is what has been ordered and has not arrived
    def order(self, t, stock, pipeline):
        recent = self.history[-WINDOW:]
        if len(recent) < 2:
            return START_UP_ORDER
        mu, sigma = fmean(recent), stdev(recent)
        cover = self.site.lead_time + 1
        S = cover * mu + Z * sigma * sqrt(cover)
        return max(0, S - sum(stock) - sum(pipeline))
