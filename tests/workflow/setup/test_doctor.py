import pytest

from ascientist import Study
from ascientist.workflow.setup.live_check import TASKS
from tests.samples import configure
from tests.stand_ins import anthropic
from tests.stand_ins.anthropic import Anthropic
from tests.stand_ins.base import Response
from tests.stand_ins.gemini import Gemini
from tests.stand_ins.ollama import Ollama
from tests.stand_ins.openai import OpenAI

SCHEMAS = {schema for tasks in TASKS.values() for schema in tasks.values()}


def said(study, name="model", **options):
    return [(check.status, check.message) for check in study.doctor(**options) if check.name == name]


@pytest.mark.parametrize(
    ("kind", "model", "status", "words"),
    [
        (Anthropic, "claude-sonnet-5", "ok", "answers"),
        (Anthropic, "leaving", "warn", "retires it on 2999-01-22"),
        (Anthropic, "gone", "fail", "was retired on 2020-01-22"),
        (OpenAI, "gpt-6-luna", "ok", "answers"),
        (OpenAI, "no-reasoning", "warn", "retires it on 2999-01-14"),
        (OpenAI, "gone", "fail", "was retired on 2020-12-11"),
        (Gemini, "gemini-2.5-pro", "warn", "answers"),
        (Gemini, "models/gemini-2.5-pro", "warn", "answers"),
        (Gemini, "gemini-2.5-por", "fail", 'did you mean "gemini-2.5-pro"'),
        (Ollama, "qwen3", "warn", "OLLAMA_CONTEXT_LENGTH=32768"),
    ],
)
def test_the_free_check_knows_each_servers_names_and_dates(stand_in, study, kind, model, status, words):
    server = stand_in(kind, model)
    ((found, message),) = said(study)
    assert found == status and words in message and server.accepted == []


def test_a_deployment_that_azure_does_not_list_is_no_failure(stand_in, study):
    catalogue = [{"id": name, "lifecycle_status": "generally-available"} for name in ("one", "other")]
    stand_in(Gemini, "my-deployment").interruptions = [Response(200, {"data": catalogue})]
    ((status, message),) = said(study)
    assert status == "warn" and "not your deployments" in message


@pytest.mark.parametrize("kind", [Anthropic, OpenAI, Ollama, Gemini])
def test_the_live_check_sends_each_schema_once_and_a_trials_call(stand_in, study, kind):
    server = stand_in(kind)
    (status, accepted), (_, answered) = said(study, "live", live=True)
    assert status == "ok" and all(task in accepted for task in ("ideate", "plan", "build", "reflect", "review"))
    assert 'answered a trial\'s call with "Yes."' in answered
    formats = [
        each for each in server.accepted if "response_format" in each or "format" in each.get("output_config", {})
    ]
    assert len(formats) == len(SCHEMAS) and (study.usage().cost_usd or 0) < 0.05


def test_the_live_check_says_its_cost_first_and_needs_no_study(stand_in, tmp_path, capsys):
    told = []
    stand_in(Anthropic, answer=lambda *_: told.append(capsys.readouterr().err) or "Yes.")
    Study(tmp_path / "none").doctor(live=True)
    assert f"sends {len(SCHEMAS) + 1} calls, which will cost about $0." in told[0]
    assert not (tmp_path / "none").exists()


def test_the_live_check_reports_what_was_changed_or_refused(stand_in, study):
    server = stand_in(Anthropic, "claude-haiku-4-5")
    configure(study, '[models]\neffort = {builder = "high"}')
    server.largest_grammar = 60
    checks = said(study, "live", live=True)
    assert [status for status, _ in checks] == ["warn", "warn", "warn", "ok", "ok"]
    assert 'For "plan"' in checks[0][1] and "grammar is too large" in checks[0][1] and 'For "propose"' in checks[2][1]
    assert "the builder's effort" in checks[3][1]
    server.interruptions = [Response(200, {"id": "m"}), anthropic.OWN_LIMIT, anthropic.OWN_LIMIT]
    checks = said(study, "live", live=True)
    assert [status for status, _ in checks] == ["fail", "fail"] and "went unchecked" in checks[0][1]


def test_a_live_check_that_could_not_run_has_not_passed(study):
    assert said(study, "live", live=True) == [("fail", "Nothing was sent, since no live model is ready.")]


def test_an_engine_that_cannot_start_a_sandbox_fails_with_its_own_reason(docker_sandbox, study, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_SANDBOX", "docker")
    monkeypatch.setattr("ascientist.sandbox.docker.backend.WRITABLE", ("relative",))
    ((status, message),) = said(study, "sandbox")
    assert status == "fail" and "relative" in message and "disk" not in message
