"""Long work: how it is recorded, queued, run in parallel and cancelled."""
