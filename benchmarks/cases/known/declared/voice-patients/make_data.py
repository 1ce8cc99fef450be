"""The recordings of flawed/voice-patients, as one table."""

import numpy as np
import pandas as pd


def table():
    rng = np.random.default_rng(0)
    status = np.arange(200) % 2
    voice = rng.normal(size=(200, 8)) + 0.3 * status[:, None]
    speaker = np.repeat(np.arange(200), 10)
    rows = pd.DataFrame(voice[speaker] + rng.normal(0, 0.4, (len(speaker), 8))).add_prefix("mfcc_")
    return rows.assign(speaker=speaker, status=status[speaker])
