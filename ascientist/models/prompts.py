"""The prompts: one Jinja template for each task, which a study's own prompts/ folder can override."""

from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from ascientist.errors import InputError
from ascientist.shipped import shipped


class Prompts:
    def __init__(self, study: Path) -> None:
        self._own = study / "prompts"
        # Sandboxed, because a study may come from someone else.
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([self._own, shipped("prompts")], encoding="utf-8-sig"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def render(self, task: str, /, **values: Any) -> str:
        try:
            return self._environment.get_template(f"{task}.md.j2").render(values).strip()
        except (TemplateError, UnicodeDecodeError) as error:
            raise InputError(
                f"The prompt {task}.md.j2 cannot be filled in ({error}). Correct or remove the files in {self._own}."
            ) from error
