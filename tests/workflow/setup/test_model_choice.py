import os

import pytest

from ascientist import InputError
from ascientist.records.suggested_models import ANTHROPIC
from ascientist.store.settings import TEMPLATE
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.setup.model_choice import missing_key, use_model

ADDRESS = "http://127.0.0.1:9/v1"


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    (tmp_path / "study.toml").write_text(TEMPLATE)
    return tmp_path / "study.toml"


def use(path, model, key="", address=""):
    use_model(Workspace(path.parent), model, key, address)
    return Workspace(path.parent).settings


def test_the_model_takes_the_place_of_the_templates_example(settings_file):
    use(settings_file, " OpenAI: mine ", "sk-secret")
    assert settings_file.read_text() == TEMPLATE.replace(f'# default = "{ANTHROPIC}"', 'default = "openai:mine"')
    assert os.environ["OPENAI_API_KEY"] == "sk-secret"


@pytest.mark.parametrize(
    "text",
    [
        "# mine\nseed = 3",
        '[models]\nattempts = 2\ndefault = "local:x"  # mine\n',
        "models = { attempts = 2 }  # mine\n",
        "models.attempts = 2  # mine\n[limits]\nrun_usd = 1\n",
        '[models.effort]  # mine\r\nplanner = "low"\r\n',
        '[endpoints.server]  # mine\naddress = "http://127.0.0.1:9/other"\n',
    ],
)
def test_the_users_comments_and_other_settings_stay_however_they_are_written(settings_file, text):
    settings_file.write_bytes(text.encode())
    before = Workspace(settings_file.parent).settings
    after = use(settings_file, 'openai:a"b', address=ADDRESS)
    name, _, model = after.models.default.partition(":")
    assert (model, after.endpoints.pop(name).address) == ('a"b', ADDRESS)
    before.models.default = after.models.default
    assert after == before and "# mine" in settings_file.read_text()


def test_a_servers_address_is_kept_with_its_model_and_its_key_is_not(settings_file):
    assert missing_key(use(settings_file, "openai:llama", address=ADDRESS), "server:llama") is None
    settings = use(settings_file, "openai:qwen", "secret", ADDRESS)
    assert (settings.models.default, list(settings.endpoints)) == ("server:qwen", ["server"])
    assert "secret" not in settings_file.read_text() and "OPENAI_API_KEY" not in os.environ
    assert os.environ.pop("ASCIENTIST_SERVER_KEY") == "secret"
    assert missing_key(settings, "server:qwen") == "ASCIENTIST_SERVER_KEY"


def test_the_choice_holds_where_the_environment_names_another_model(settings_file):
    os.environ["ASCIENTIST_MODEL"] = "openai:old"
    assert use(settings_file, "openai:new").models.default == "openai:new"


@pytest.mark.parametrize(
    ("model", "address", "words"),
    [
        ("claude", "", "provider:name"),
        ("antropic:claude", "", 'did you mean "anthropic"'),
        ("anthropic:sk-ant-secret", "", "looks like a key"),
        ("anthropic:claude", ADDRESS, "Leave it empty"),
        ("openai:llama", "127.0.0.1:9", "http://"),
        ("openai:llama", "http://me:secret@127.0.0.1:9", "password"),
        ("openai:llama", f"{ADDRESS}?key=secret", "leave out the"),
    ],
)
def test_a_wrong_choice_is_explained_and_nothing_is_saved(settings_file, model, address, words):
    with pytest.raises(InputError, match=words):
        use(settings_file, model, address=address)
    assert settings_file.read_text() == TEMPLATE
