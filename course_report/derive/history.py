"""Which declarations and definitions a chain sees, so that a cell that runs again gives the same result."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field

from IPython import get_ipython

from .scope import Declaration, Definition

Statement = tuple[str, Declaration] | Definition
latest_source: dict[str, str | None] = {}  # of each cell that has run; None once it is deleted


def running_cell(*_: object) -> str:
    """JupyterLab names the cell, and those just deleted. Other programs send only the cell's text."""
    request = getattr(get_ipython(), "parent_header", {})
    source, metadata = request.get("content", {}).get("code", ""), request.get("metadata", {})
    cell = metadata.get("cellId", source)
    latest_source.update({**dict.fromkeys(metadata.get("deletedCells", ())), cell: source})
    return cell


if shell := get_ipython():
    shell.events.register("pre_run_cell", running_cell)


@dataclass
class History:
    statements: dict[Hashable, tuple[Statement, str, str | None]] = field(default_factory=dict)
    # When each chain last held: the statements that it saw, and the cells that had run before it first did.
    seen: dict[Hashable, tuple[set[Hashable], dict[str, str | None]]] = field(default_factory=dict)
    # Statements and chains that have not run since the cell that makes the Algebra ran again.
    old: set[Hashable] = field(default_factory=set)

    def restarted(self) -> "History":
        return History(dict(self.statements), deepcopy(self.seen), {*self.statements, *self.seen})

    def add(self, key: Hashable, statement: Statement) -> None:
        for chain in self.old & set(self.seen) if key not in self.statements else ():
            self.seen[chain][0].add(key)
        self.statements[key] = statement, running_cell(), latest_source[running_cell()]
        self.old.discard(key)

    def visible_to(self, chain: Hashable) -> dict[Hashable, Statement]:
        """Each in its latest form, with what an edit added to an earlier cell, but not what it removed."""
        keys, earlier = self.seen.get(chain, (set(self.statements) - self.old, {}))
        return {
            key: statement
            for key, (statement, cell, source) in self.statements.items()
            if source == latest_source[cell] and (key in keys or source != earlier.get(cell, source))
        }

    def held(self, chain: Hashable) -> None:
        earlier = self.seen[chain][1] if chain in self.seen else latest_source
        self.seen[chain] = set(self.visible_to(chain)), {cell: latest_source[cell] for cell in earlier}
        self.old.discard(chain)
