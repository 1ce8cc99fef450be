"""Makes a recording in demo/ from the calls that a study made to a live model. Replies are copied, never edited.

Usage: python scripts/record_demo.py STUDY FILE "how the replies were written"

Every file there is played, so a recording can be added to without touching what it has.
"""

import sys
from pathlib import Path

from ascientist import Study
from ascientist.models.providers.recording import LABEL, Recording

if __name__ == "__main__":
    folder, target, origin = sys.argv[1:]
    live = [call for call in Study(folder).calls() if call.model != LABEL and call.step.task != "opinion"]
    Path(target).write_text(Recording.of(live, origin).model_dump_json(indent=1) + "\n", encoding="utf-8")
