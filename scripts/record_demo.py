"""Makes a recording in demo/ from the calls that a study made to a live model. Replies are copied, never edited.

Usage: python scripts/record_demo.py STUDY FILE "how the replies were written"

Every file there is played, so a recording can be added to without touching what it has. A reply is keyed by its task,
subject and iteration, so a prompt can be reworded without recording anew.

The replies in demo/ were model-written through a relay: a model answered each request from its text alone, with no way
to run code. They cover six ideas, which the lessons offer, and a seventh with an untuned baseline. The demo plays three
that were chosen after their outcomes were known, as `HOW_CHOSEN` tells the user.

To record it all anew, set a model and its key. The constants named here are in ascientist/workflow/setup/demo.py.

1. `ascientist demo --live fresh` proposes six ideas, and tests three. Give each later command `--study fresh`.
2. Give the other three `COMMENT`, with `ascientist ideas comment`.
3. Add `_UNTUNED` under its own name, with `ascientist ideas add`, and give it `_UNTUNED_COMMENT`.
4. Test those four with `ascientist batch IDEA... --stage full`, and `ascientist challenge` each confirmed run.
5. `rm demo/*.json && python scripts/record_demo.py fresh demo/recording.json "written by MODEL through its API"`
6. Name the ideas to show in `_STANDS` and `_REJECTED`, and say how you chose them in `HOW_CHOSEN` and the manual.
7. Run `make demo` and the lessons. Their seeds are fixed, unlike the live study's, so an outcome may differ.
"""

import sys
from pathlib import Path

from ascientist import Study
from ascientist.models.providers.recording import LABEL, Recording

if __name__ == "__main__":
    folder, target, origin = sys.argv[1:]
    live = [call for call in Study(folder).calls() if call.model != LABEL and call.step.task != "opinion"]
    Path(target).write_text(Recording.of(live, origin).model_dump_json(indent=1) + "\n", encoding="utf-8")
