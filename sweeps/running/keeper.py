"""What a sweep's rounds put in their folder passes through here, so that the planner need not read it back."""

import time
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..planning.plan import Plan
from ..planning.seeds import Seeds
from ..store.writer import FLUSH_SECONDS, Writer
from .rounds import Planner


class Keeper:
    """The manifest must ask for a run before that run is stored.

    A search has many short rounds, and rewriting the manifest for each would take longer than their runs. So what
    they ask for and what they bring are held here, and both go to the writer whenever it is due to flush.
    """

    def __init__(self, writer: Writer, planner: Planner, command: str | None) -> None:
        self.writer, self.planner, self.command = writer, planner, command
        self.unrecorded: Plan | None = None
        self.held: list[tuple[pa.Table, pa.Table | None]] = []
        self.unobserved: list[pa.Table] = []
        self.passed_on = time.monotonic()

    def show_stored(self) -> None:
        """Show the planner what the folder held at the start."""
        if self.planner.columns:
            for part in self.writer.folder.parts():
                self.planner.observe(self.writer.folder.runs(part, self.planner.columns))

    def show_new(self) -> None:
        if self.unobserved:
            self.planner.observe(pa.concat_tables(self.unobserved).combine_chunks())
            self.unobserved = []

    def record(self, plan: Plan) -> None:
        if not plan.search:
            self.pass_on()
            self.writer.record(plan, self.command)
            return
        earlier = self.unrecorded.requests if self.unrecorded else {}
        joined = {c: seeds | earlier.get(c, Seeds()) for c, seeds in plan.requests.items()}
        self.unrecorded = replace(plan, requests=earlier | joined)

    def add(self, runs: pa.Table, traces: pa.Table | None = None) -> None:
        if self.planner.columns:
            self.unobserved.append(runs.select(self.planner.columns))
        if self.unrecorded:
            self.held.append((runs, traces))
        else:
            self.writer.add(runs, traces)

    def add_failures(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.pass_on()
            self.writer.add_failures(rows)

    def flush_if_due(self) -> None:
        if time.monotonic() - self.passed_on >= FLUSH_SECONDS:
            self.show_new()
            self.pass_on()
        if not self.unrecorded:
            self.writer.flush_if_due()

    def pass_on(self) -> None:
        """Give the writer all that is held."""
        self.passed_on = time.monotonic()
        if self.unrecorded:
            self.writer.record(self.unrecorded, self.command)
        for runs, traces in self.held:
            self.writer.add(runs, traces)
        self.unrecorded, self.held = None, []
