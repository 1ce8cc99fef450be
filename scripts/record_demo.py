"""Makes demo/recording.json from a study that `ascientist demo --live` made. Replies are copied, never edited.

Usage: python scripts/record_demo.py STUDY "how the replies were written"
"""

import sys
from pathlib import Path

from ascientist import Study
from ascientist.models.recording import Recording

if __name__ == "__main__":
    folder, origin = sys.argv[1:]
    recording = Recording.of(Study(folder).calls(), origin)
    target = Path(__file__).parent.parent / "demo" / "recording.json"
    target.write_text(recording.model_dump_json(indent=1) + "\n", encoding="utf-8")
