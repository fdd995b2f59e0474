"""The calls that ftest makes, made through another harness: python peers.py NAME URL CALLS.json JOBS.

CALLS.json holds each conversation's requests in order. Each harness runs conversations in parallel and
turns in order, through its own usual model client, and compares the last reply with a string.
"""

import json
import sys
import tempfile
from pathlib import Path

EXPECTED = "05-09"


def pydantic_evals(url, conversations, jobs):
    from openai import AsyncOpenAI
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import Contains

    client = AsyncOpenAI(base_url=url, api_key="none")

    async def converse(position):
        for request in conversations[position]:
            reply = await client.chat.completions.create(**request)
        return reply.choices[0].message.content

    cases = [Case(name=str(position), inputs=position) for position in range(len(conversations))]
    dataset = Dataset(name="talk", cases=cases, evaluators=[Contains(EXPECTED)])
    report = dataset.evaluate_sync(converse, max_concurrency=jobs, progress=False)
    report.print()
    return report.averages().assertions == 1


def inspect_ai(url, conversations, jobs):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import solver

    roles = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}

    @solver
    def converse():
        async def solve(state, generate):
            for request in conversations[int(state.input_text)]:
                state.messages = [roles[one["role"]](content=one["content"]) for one in request["messages"]]
                state = await generate(state)
            return state

        return solve

    samples = [Sample(input=str(position), target=EXPECTED) for position in range(len(conversations))]
    model = get_model("openai-api/local/mock", base_url=url, api_key="none")
    with tempfile.TemporaryDirectory() as logs:
        task = Task(dataset=samples, solver=converse(), scorer=includes())
        (log,) = eval(task, model=model, max_connections=jobs, log_dir=logs, display="none")
    if log.error:
        raise SystemExit(log.error.message)
    return log.results.scores[0].metrics["accuracy"].value == 1


if __name__ == "__main__":
    name, url, calls, jobs = sys.argv[1:]
    harness = {"pydantic-evals": pydantic_evals, "inspect-ai": inspect_ai}[name]
    sys.exit(0 if harness(url, json.loads(Path(calls).read_text()), int(jobs)) else 1)
