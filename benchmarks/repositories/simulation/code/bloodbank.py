# Day-by-day dynamics and cost accounting.

WARM_UP = 14


def simulate(site, demand, policy):
    stock = [0] * site.shelf_life  # stock[i] can be used for i more days after today
    pipeline = [0] * site.lead_time  # pipeline[0] arrives next
    cost = demanded = short = wasted = 0

    for t, d in enumerate(demand):
        stock[-1] += pipeline.pop(0)
        q = max(0, round(policy.order(t, tuple(stock), tuple(pipeline))))
        pipeline.append(q)

        unmet = d
        for i in range(len(stock)):
            used = min(stock[i], unmet)
            stock[i] -= used
            unmet -= used
        policy.observe(t, d)

        expired = stock.pop(0)
        stock.append(0)

        if t >= WARM_UP:
            cost += site.c_short * unmet + site.c_waste * expired + site.c_hold * sum(stock)
            if q > 0:
                cost += site.c_order
            demanded += d
            short += unmet
            wasted += expired

    return {"cost": cost / demanded, "shortage": short / demanded, "outdating": wasted / demanded}
