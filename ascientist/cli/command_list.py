"""How --help lists the commands: grouped by purpose, each with its whole summary."""

from typing import Any

from typer.core import TyperGroup

GROUPS = {
    "Start": ("demo", "init", "lessons", "doctor", "lab"),
    "Papers and ideas": ("papers", "ideas"),
    "Write experiments": ("plan", "experiment", "data", "packages", "codeblocks"),
    "Run experiments": ("run", "hint", "batch", "status", "cancel", "resume", "wait"),
    "Research unattended": ("discover", "explore", "improve", "propose", "finish", "method", "bench"),
    "Read results": ("findings", "report", "trials", "outcomes", "meta", "compare", "ask", "analyse"),
    "Judge findings": ("challenge", "answer", "opinion", "comment", "rate", "veto"),
    "Share results": ("export", "verify", "paper", "review"),
    "Coding agents": ("skill", "mcp", "approve"),
}


def summary(command: Any) -> str:
    """Gives the first paragraph of a command's help."""
    return " ".join(command.help.partition("\n\n")[0].split())


class CommandList(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = {"Commands": tuple(self.commands)} if ctx.parent else GROUPS
        width = max(map(len, self.commands))
        for title, names in groups.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary(self.commands[name])) for name in names])
