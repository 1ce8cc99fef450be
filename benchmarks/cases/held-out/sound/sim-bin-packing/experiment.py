# %%
from ascientist import lab


def items(trial):
    return trial.rng.uniform(0.1, 0.7, 200).tolist()


@lab.mechanism(off=lambda sizes: sizes)
def largest_first(sizes):
    return sorted(sizes, reverse=True)


def pack(sizes):
    loads = []
    for size in sizes:
        for i, load in enumerate(loads):
            if load + size <= 1:
                loads[i] += size
                break
        else:
            loads.append(size)
    return {"bins": len(loads)}


@lab.condition
def first_fit(trial):
    return pack(items(trial))


@lab.condition
def decreasing(trial):
    return pack(largest_first(items(trial)))
