"""An error as an agent gets it: a code to act on, what happened, and what to do."""

from typing import Any

from ascientist.errors import InputError


class FaultyPlan(InputError):
    code = "bad_plan"


class BadArguments(InputError):
    code = "bad_arguments"


FIXES = {
    "bad_arguments": "Call it again with the arguments that the tool's schema describes.",
    "bad_input": "Correct what the message names, and call the tool again.",
    "bad_plan": 'Correct those lines, and call add_experiment again. guide(topic="plans") describes every key.',
    "busy": "Call wait with that id, and then try again.",
    "needs_approval": "Tell the researcher what you want to open and why, and then call wait. You cannot approve it.",
    "declined": "Do not ask again for this run. Follow the researcher's reason, or ask them what they want.",
    "needs_person": "Ask the researcher to take this step.",
    "needs_agreement": "Ask the researcher, who alone can agree to that.",
    "too_small_to_seal": 'Do not look at the rows. State the claims in a plan of observations with "sealed: 0".',
    "needs_package": "Do without the package, or ask the researcher to approve it and then call the tool again.",
    "sealed": "Work with the open rows. Do not read the data's file or the study's files in their place.",
    "no_sandbox": "Ask the researcher to run `ascientist doctor`. Only they may choose to run code with no sandbox.",
    "limit_reached": "Make the work smaller, or ask the researcher to raise the limit.",
    "code_failed": "Mend the code, give it with add_experiment(replace=...), and run the experiment again.",
    "stopped": "Make the same call again, and it goes on where it stopped.",
    "failed": "Make the same call again. If it fails again, tell the researcher.",
    "file_error": "Check the path and its permissions.",
    "bug": "Tell the researcher, who can report it.",
}


def error_value(code: str, message: str) -> dict[str, Any]:
    return {"code": code, "message": message, "fix": FIXES.get(code, FIXES["failed"])}
