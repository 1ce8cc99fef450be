"""What the checks on a bundle have come to."""

from dataclasses import dataclass, field


@dataclass
class Checklist:
    differences: list[str] = field(default_factory=list)  # any of them fails the bundle
    notes: list[str] = field(default_factory=list)
    unchecked: dict[str, list[str]] = field(default_factory=dict)  # file: why its words could not be compared

    def differs(self, sentence: str | None) -> None:
        if sentence:
            self.differences.append(sentence)

    def skip(self, name: str, reason: str) -> None:
        reasons = self.unchecked.setdefault(name, [])
        if reason not in reasons:
            reasons.append(reason)

    def unchecked_notes(self) -> list[str]:
        return [f"{name} was not checked: {'; '.join(reasons[:3])}." for name, reasons in self.unchecked.items()]
