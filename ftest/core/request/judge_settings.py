"""Which model judges, and how it is asked."""

from collections.abc import Mapping

from ftest.core.request.settings import ModelSettings


def judge_settings(
    environment: Mapping[str, str], main: ModelSettings, model: str | None, url: str | None
) -> ModelSettings:
    return ModelSettings(
        model=model or environment.get("AATOOLKIT_FTEST_JUDGE_MODEL") or main.model,
        url=url or environment.get("AATOOLKIT_FTEST_JUDGE_URL") or main.url,
        api_key=main.api_key,
        temperature=0,
        max_tokens=main.max_tokens,
        timeout=main.timeout,
        jobs=main.jobs,
    )
