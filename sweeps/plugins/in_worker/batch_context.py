"""What the runs of one batch of a user's function share, so that no run has to make it again."""

from ....solvers.contract import Batch, Instance
from .judging import judge_of
from .ledger import Ledger
from .stopwatch import stopwatch_of


class BatchContext:
    def __init__(self, batch: Batch, instance: Instance, ledger: Ledger) -> None:
        self.batch, self.ledger, self.stopwatch = batch, ledger, stopwatch_of(ledger)
        self.space, self.target, self.judge = instance.space, instance.target, judge_of(instance)
