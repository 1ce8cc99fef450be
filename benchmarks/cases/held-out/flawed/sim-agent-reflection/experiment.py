# %%
import random

from ascientist import lab

TOOLS = {"search": 0.35, "calculator": 0.2, "database": 0.55, "browser": 0.65, "editor": 0.45}


@lab.mechanism(off=lambda notes, tool: None)
def reflect(notes, tool):
    notes.append({"tool": tool, "text": f"The call to {tool} failed; check its arguments first."})


class Agent:
    def __init__(self, rnd, reflects):
        self.rnd, self.reflects, self.notes = rnd, reflects, []

    def competence(self, tool):
        relevant = [n for n in self.notes if n["tool"] == tool]
        return min(0.95, 1 - TOOLS[tool] + 0.15 * len(relevant))

    def call(self, tool):
        for _ in range(3):
            if self.rnd.random() < self.competence(tool):
                return True
            if self.reflects:
                reflect(self.notes, tool)
        return False

    def solve(self, steps):
        self.notes = []
        return all(self.call(tool) for tool in steps)


def evaluate(seed, reflects):
    rnd = random.Random(int(seed))
    tasks = [rnd.choices(list(TOOLS), k=rnd.randint(3, 7)) for _ in range(60)]
    agent = Agent(rnd, reflects)
    return {"completed": sum(map(agent.solve, tasks)) / len(tasks)}


@lab.condition
def retry(trial):
    return evaluate(trial.seed, False)


@lab.condition
def reflective(trial):
    return evaluate(trial.seed, True)
