"""The instances of a folder's runs, made again from their rows so that the runs can be rechecked and replayed."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ... import solvers
from ...solvers import Instance, ProblemDefinition
from ...solvers.contract import same_cost
from ..errors import BadInput
from ..planning.plan import Configuration, InstanceKey
from ..store.folder import Folder
from ..store.instance_files import read_instance_file


class StoredInstances:
    """Has the built-in problems, and those of the user's that were named. It notes what it could not find."""

    def __init__(self, folder: Folder, own: Iterable[ProblemDefinition]) -> None:
        self._folder = folder
        self._own = {(problem.name, problem.version): problem for problem in own}
        self._found: dict[InstanceKey, Instance | None] = {}
        self.not_at_hand: set[str] = set()
        self.lost_files: set[str] = set()
        self.errors: dict[str, str] = {}

    def get(self, c: Configuration) -> Instance | None:
        if c.instance_key not in self._found:
            self._found[c.instance_key] = self._make(c)
        return self._found[c.instance_key]

    def recheck(
        self, c: Configuration, candidates: NDArray[np.integer], costs: NDArray[np.float64]
    ) -> NDArray[np.bool_] | None:
        """Which of the candidates have these costs by the problem's checker. None if it cannot be asked."""
        instance = self.get(c)
        if instance is None:
            return None
        try:
            return same_cost(instance.costs(candidates), costs)
        except BadInput as error:  # a user's code raised, which says nothing of the rows
            self.errors.setdefault(c.problem, str(error))
            return None

    def _make(self, c: Configuration) -> Instance | None:
        built_in = c.problem in solvers.PROBLEMS
        problem = solvers.get_problem(c.problem) if built_in else self._own.get((c.problem, c.problem_version))
        if problem is None or problem.version != c.problem_version:
            self.not_at_hand.add(f"{c.problem} (version {c.problem_version})")
            return None
        files = {}
        for parameter in problem.parameters:
            digest = c.problem_values.get(parameter.name)
            if parameter.is_file and isinstance(digest, str):
                name = c.traits.instance_name or digest
                files[parameter.name] = read_instance_file(self._folder, digest, name)
                if files[parameter.name] is None:
                    self.lost_files.add(name)
                    return None
        return Instance(problem, c.n, c.problem_values | files)
