"""Reading a user's YAML. Every fault has its line."""

import warnings
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from ascientist.text import one_line

MAX_DEPTH = 30
_TOO_DEEP = f"this is nested more than {MAX_DEPTH} levels deep, or holds an alias of itself. Make it flatter."


class YamlError(Exception):
    """Says what is wrong with a YAML text, and how to mend it."""

    def __init__(self, line: int, sentence: str) -> None:
        super().__init__(line, sentence)
        self.line = line
        self.sentence = sentence


def typed_document(text: str, max_values: int) -> tuple[Any, Node | None]:
    """Reads one document's value, and the tree that has its lines. A date stays the text that was typed."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    documents = [(value, tree) for value, tree in _documents(yaml, text, max_values) if value is not None]
    if len(documents) > 1:
        raise YamlError(_line(documents[1][1]), "a second document starts here. Remove the --- above it.")
    return documents[0] if documents else (None, None)


def text_documents(text: str) -> list[Any]:
    """Reads every document, with each value as text, so that "no" and "1.10" are what was typed."""
    max_values = 5 * len(text) + 2500  # only aliases can make so many
    return [value for value, _ in _documents(YAML(typ="base", pure=True), text, max_values)]


def _documents(yaml: YAML, text: str, max_values: int) -> list[tuple[Any, Node]]:
    documents = []
    try:
        with warnings.catch_warnings(action="ignore"):
            yaml.get_constructor_parser(text)  # unlike compose_all, this leaves the reader where it stopped
            while yaml.composer.check_node():
                tree = yaml.composer.get_node()
                for count, _ in enumerate(_checked_nodes(tree, depth=0)):
                    if count >= max_values:
                        what = f"this holds more than {max_values:,} values, with its aliases written out."
                        raise YamlError(_line(tree), f"{what} Keep the data in another file.")
                documents.append((yaml.constructor.construct_document(tree), tree))
    except RecursionError as error:
        raise YamlError(yaml.reader.line + 1, _TOO_DEEP) from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise YamlError(line, f"YAML cannot hold the hidden character U+{error.character:04X}. Remove it.") from error
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None) or yaml.reader
        problem = one_line(getattr(error, "problem", None) or str(error))[:200]
        fix = "Indent with spaces, give each key once, and put quotes around text that holds a colon."
        if "character '`'" in problem:
            fix = "Put quotes around the whole of a value that starts with a backtick."
        raise YamlError(mark.line + 1, f"this is not valid YAML ({problem}). {fix}") from error
    return documents


def _checked_nodes(node: Node, depth: int) -> Iterator[Node]:
    """Yields every value, with the aliases written out. Refuses one that is too deep, and a key that has parts."""
    if depth > MAX_DEPTH:
        raise YamlError(_line(node), _TOO_DEEP)
    yield node
    if isinstance(node, SequenceNode):
        for child in node.value:
            yield from _checked_nodes(child, depth + 1)
    elif isinstance(node, MappingNode):
        for key, child in node.value:
            if not isinstance(key, ScalarNode):
                raise YamlError(
                    _line(key), "a list or a mapping cannot be a key. If it is text with [ or {, put it in quotes."
                )
            yield from _checked_nodes(child, depth + 1)


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1


class _Constructor(SafeConstructor):
    """Keeps as text what JSON has no type for, and gives the line of a value that does not fit its type."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        kind = str(node.tag).rpartition(":")[2]
        if kind in ("timestamp", "value"):  # the second is a bare =
            return self.construct_scalar(node)
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError) as error:
            raise YamlError(_line(node), f"this is not a valid {kind}. Correct it, or put it in quotes.") from error
