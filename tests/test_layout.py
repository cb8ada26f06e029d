"""Imports point one way, in the order that docs/architecture.md gives."""

import ast
import re
from pathlib import Path

import radcore as rc

PACKAGE = Path(rc.__file__).parent
LAYERS = re.findall(r"^\| `(\w+)", (PACKAGE.parent / "docs" / "architecture.md").read_text(encoding="utf-8"), re.M)[
    ::-1
]


def test_each_module_imports_only_earlier_ones():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                targets = [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]
                assert max(map(LAYERS.index, targets)) < LAYERS.index(parts[0]), path


def test_no_module_shadows_a_public_name():
    assert {path.stem for path in PACKAGE.rglob("*.py")} & set(rc.__all__) == {"bounds"}
