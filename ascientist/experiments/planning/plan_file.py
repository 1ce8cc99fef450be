"""Reading and writing plan.yaml, with errors that give the line."""

import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from ascientist.errors import InputError, suggest
from ascientist.experiments.planning import stage_size
from ascientist.records.base import Location, faults
from ascientist.records.plans.plan import CONDITION_KEYS, Plan
from ascientist.records.plans.resources import Resources
from ascientist.sandbox.environments.packages import package_name
from ascientist.text import read_pasted
from ascientist.yaml_text import YamlError, typed_document

MAX_VALUES = 20_000
# Says where a plan that holds together does not fit the study's data.
Fit = Callable[[Plan], Sequence[tuple[Location, str]]]


def read_plan(path: Path, resources: Resources | None = None) -> Plan:
    """Raises InputError for a plan that is not valid, or that needs what `resources` lacks."""
    plan, found = check_plan(read_pasted(path), resources)
    if plan is None:
        raise InputError("\n".join(f"{path} line {line}: {what}" if line else f"{path} {what}" for line, what in found))
    return plan


def located(path: Path, found: Sequence[tuple[Location, str]]) -> str:
    """Faults of the valid plan in this file, each with its line."""
    _, tree = load(read_pasted(path))
    return "\n".join(f"{path} line {line_of(tree, where)}: {what}" for where, what in found[:10])


def check_plan(
    text: str, resources: Resources | None = None, fit: Fit | None = None
) -> tuple[Plan | None, list[tuple[int, str]]]:
    """The plan, or else its faults with their lines. A fault of the whole text has line 0, and no subject."""
    try:
        values, tree = load(text)
        plan = Plan.model_validate(values)
        found = list(plan.contradictions())
        if resources:
            found += unavailable(plan, resources)
        if fit and not found:
            found += fit(plan)
    except YamlError as error:
        return None, [(error.line, error.sentence)]
    except ValidationError as error:
        found = plan_faults(error)
    if found:
        return None, [(line_of(tree, where), what) for where, what in found[:10]]
    return plan, []


def plan_faults(error: ValidationError) -> list[tuple[Location, str]]:
    """The faults of a failed validation, each at the place where a plan is written to have it."""
    found = []
    for where, what in faults(error):
        if len(where) > 1 and where[0] in CONDITION_KEYS:
            key, condition, *rest = where
            where = ("conditions", condition, key, *rest)
            what = what.replace(f'"{key}.{condition}', f'"conditions.{condition}.{key}', 1)
        found.append((where, what))
    return found


def unavailable(plan: Plan, resources: Resources) -> Iterator[tuple[Location, str]]:
    """Each thing that the plan needs and the sandbox does not have."""
    for index, name in enumerate(plan.codeblocks):
        if name not in resources.codeblocks:
            yield (("codeblocks", index), f'there is no codeblock "{name}"; {suggest(name, resources.codeblocks)}')
    for index, name in enumerate(plan.packages):
        try:
            package_name(name)
        except InputError as error:
            yield ("packages", index), str(error)
    for stage, problem in stage_size.oversized(plan):
        yield ("stages", stage), problem
    if plan.uses_model and not (resources.models or resources.embedders):
        fix = "set ASCIENTIST_MODEL, or experiment under [models] in study.toml"
        yield ("uses_model",), f"no language model is set for experiments; {fix}."


def plan_text(plan: Plan) -> str:
    yaml = YAML(typ="safe", pure=True)
    text = io.StringIO()
    yaml.Representer = _Readable
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.default_flow_style = False
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 100_000  # its wrapping leaves spaces at the ends of lines
    yaml.dump(plan.written(), text)
    return text.getvalue()


class _Readable(SafeRepresenter):
    """Lists of numbers on one line, and paragraphs as blocks."""

    def represent_list(self, data: Any) -> Any:
        numbers = not any(isinstance(item, str | dict | list) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=numbers)

    def represent_str(self, data: Any) -> Any:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Readable.add_representer(list, _Readable.represent_list)
_Readable.add_representer(str, _Readable.represent_str)


def load(text: str) -> tuple[Any, Node]:
    values, tree = typed_document(text, MAX_VALUES)
    if tree is None:
        raise YamlError(0, "is empty. A plan needs a version, title, hypothesis, conditions, metrics and stages.")
    return values, tree


def line_of(node: Node, where: Location) -> int:
    """The line of the deepest part of `where` that the file has."""
    line: int = node.start_mark.line
    for part in where:
        if isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, MappingNode) and (pairs := [pair for pair in node.value if pair[0].value == str(part)]):
            key, node = pairs[0]
            line = key.start_mark.line
        else:
            break
    return line + 1
