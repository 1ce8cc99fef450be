import { trialPane } from "./trial-pane.js";
import { define } from "./view.js";

export default define("Trials", (view) => trialPane(view, { alone: true }));
