"""A whole tuning in a folder: the search, the confirmation, and the file of winners."""

from ..plugins import try_out
from ..running.engines.placement import Placement
from ..running.rounds import Ending
from ..running.runner import Note, run_rounds
from ..store import atomic
from ..store.folder import Folder
from ..store.locking import check_writable, explaining
from .preparation import Tuning
from .tuned_file import TUNED_FILE, tuned_text
from .tuner import Tuner


def tune_in(
    tuning: Tuning, folder: Folder, placement: Placement, note: Note, progress: bool = True, command: str | None = None
) -> Ending:
    """The ending's plan is the confirmation's."""
    known, told = check_writable(folder).configurations, set[str]()

    def note_once(text: str) -> None:
        if text not in told:
            told.add(text)
            note(text)

    for text in tuning.notes:
        note(text)
    tuner = Tuner(tuning, try_out(tuning.examples, known, note_once), lambda plan: try_out(plan, known, note_once))
    ending = run_rounds(tuner, folder, placement, note, progress, command)
    with explaining(folder):
        text = tuned_text(tuner.winners, folder.path, tuning.bases)
        atomic.replace(folder.path, folder.path / TUNED_FILE, text.encode())
    return ending._replace(notes=(*ending.plan.notes, *ending.notes))
