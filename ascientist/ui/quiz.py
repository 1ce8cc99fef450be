"""A lesson's question. Its answers are kept out of the notebook, where a click on a folded cell would show them."""

import json
from html import escape

from ipywidgets import HTML, Button, RadioButtons, VBox

from ascientist.shipped import shipped


class Quiz(VBox):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self._replies: dict[str, str] = json.loads((shipped("notebooks") / "quizzes.json").read_bytes())[name]
        self.choice = RadioButtons(options=list(self._replies), value=None, layout={"width": "auto"})
        self.check = Button(description="Check my answer", disabled=True)
        self.reply = HTML()
        self.choice.observe(self._on_choice, "value")
        self.check.on_click(self._on_check)
        super().__init__([self.choice, self.check, self.reply])

    def _on_choice(self, _: object) -> None:
        self.reply.value, self.check.disabled = "", False

    def _on_check(self, _: object) -> None:
        self.reply.value = escape(self._replies[self.choice.value])
