"""The prompts: one Jinja template for each task, which a study's own prompts/ folder can override."""

from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.sandbox import SandboxedEnvironment

from ascientist.errors import InputError
from ascientist.shipped import shipped


class _Compiled(BytecodeCache):
    """Each template is compiled once for the process. Jinja compiles it again if its text has changed."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._code:
            bucket.bytecode_from_string(self._code[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_compiled = _Compiled()


class Prompts:
    def __init__(self, study: Path, beside: Path | None = None) -> None:
        """`beside` has further templates, which can include the prompts' parts."""
        self._own = study / "prompts"
        # Sandboxed, because a study may come from someone else.
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([self._own, shipped("prompts"), *filter(None, [beside])], encoding="utf-8-sig"),
            undefined=StrictUndefined,
            bytecode_cache=_compiled,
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
