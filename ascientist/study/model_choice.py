"""The workbench's Set-up. It is no part of `Study`, whose users edit study.toml and set their own variables."""

from ascientist.records.settings import Settings
from ascientist.study.base import Base


class ModelChoice(Base):
    def use(self, model: str, key: str, address: str) -> None:
        from ascientist.workflow.setup.model_choice import use_model

        use_model(self._workspace(), model, key, address)

    @staticmethod
    def missing_key(settings: Settings, model: str | None) -> str | None:
        from ascientist.workflow.setup.model_choice import missing_key

        return missing_key(settings, model) if model else None

    @staticmethod
    def is_recording(model: str | None) -> bool:
        from ascientist.models.providers import recording

        return model == recording.MODEL
