import { empty } from "./parts.js";
import { trialPane } from "./trial-pane.js";
import { define } from "./view.js";

export default define(
  "Trials",
  (view) => trialPane(view, { alone: true }) || empty("No trials yet", "They appear here when a run's pilot ends."),
);
