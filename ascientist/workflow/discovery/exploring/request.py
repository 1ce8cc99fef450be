"""What `explore` was asked for."""

from pathlib import Path
from typing import Self

from pydantic import Field

from ascientist.errors import InputError
from ascientist.models.budget import check_dollars
from ascientist.records.base import Record
from ascientist.text import typed


class Request(Record):
    """Its fields are the options of `Study.explore`."""

    question: str = ""
    codebook: Path | None = None
    cluster: str | None = Field(default=None, description='None to find out, and "none" for independent rows')
    weights: str | None = None
    randomised: list[str] = Field(default_factory=list)
    hypotheses: Path | None = None
    stated_first: bool = False
    by_hand: bool = False
    ideas_only: bool = False
    selected: bool = False
    agreed: bool = False
    budget_usd: float | None = Field(default=None, allow_inf_nan=True)

    @property
    def asks_a_model(self) -> bool:
        return not (self.hypotheses or self.by_hand or self.selected)

    def checked(self) -> Self:
        ways = {"--hypotheses": self.hypotheses, "--by-hand": self.by_hand, "--selected": self.selected}
        if len(given := [flag for flag, value in ways.items() if value]) > 1:
            raise InputError(f"{given[0]} and {given[1]} are different steps. Give one of them.")
        if self.by_hand and self.stated_first:
            raise InputError("--by-hand shows rows, and --stated-first says that nobody has looked. Give one of them.")
        declares = self.cluster or self.weights or self.randomised or self.stated_first
        if self.selected and (declares or self.ideas_only or self.question):
            raise InputError("--selected tests ideas as they were made. Give it with no other option.")
        if self.codebook and not self.asks_a_model:
            raise InputError(f"A codebook is for the model, and {given[0]} uses none. Leave --codebook out.")
        check_dollars(self.budget_usd)
        return self.model_copy(update={"question": self.question.strip() and typed(self.question, "question")})
