"""Where a run executed, and with what."""

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.plans.resources import Dataset
from ascientist.records.work.call import ConditionUsage


class Provenance(Record):
    sandbox: str = ""
    machine: str = Field(default="", description="the sandbox, in words")
    added_packages: list[str] = Field(default_factory=list, description="installed because the code imports them")
    proposed_packages: list[str] = Field(default_factory=list, description="they wait for the researcher's approval")
    # Of the latest execution:
    environment: dict[str, str] = Field(default_factory=dict, description="package: exact version")
    packages: list[str] = Field(default_factory=list, description="those asked for beside the standard ones")
    data: list[Dataset] = Field(default_factory=list, description="what the code opened through lab.data")
    models: list[str] = Field(default_factory=list, description="what the trials called")
    model_usage: dict[str, ConditionUsage] = Field(default_factory=dict, description="for each condition")

    def call_remarks(self) -> list[str]:
        """A sentence for each condition whose model calls did not all go as the code asked."""
        remarks = {condition: usage.remarks() for condition, usage in self.model_usage.items()}
        return [f"For {condition}, {'; '.join(said)}." for condition, said in remarks.items() if said]

    def provenance(self) -> dict[str, str]:
        """Labelled facts for a report."""
        facts = {
            "Further packages": ", ".join(f"{name} {self.environment.get(name, '')}".strip() for name in self.packages),
            **{f"Data {item.name}": f"{item.source}, SHA-256 {item.digest}" for item in self.data},
            "Models in the trials": ", ".join(self.models),
        }
        for condition, usage in self.model_usage.items():
            facts[f"Model calls of {condition}"] = f"{usage.calls:,} ({usage})"
        return {label: fact for label, fact in facts.items() if fact}
