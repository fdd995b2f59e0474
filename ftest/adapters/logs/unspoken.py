"""Reasoning and tool calls that local models, and the programs around them, write into the reply itself."""

import re

_MARKS = (
    r"\A<(?P<tag>think|thinking|thought|reason|reasoning)>.*?(?:</(?P=tag)>|\Z)",
    r"\A.*?(?:\n</think>|</think>\n)",  # the chat template wrote the opening tag
    r"\A\[THINK\].*?(?:\[/THINK\]|\Z)",  # Mistral
    r"\A◁think▷.*?(?:◁/think▷|\Z)",  # Kimi
    r"\A<\|begin_of_thought\|>.*?(?:<\|end_of_thought\|>|\Z)|<\|(?:begin|end)_of_solution\|>",
    r"\A<\|channel>thought.*?(?:<channel\|>|\Z)",  # Gemma
    r"\A<\|channel\|>.*?(?:(?<=>)final<\|message\|>|\Z)",  # gpt-oss
    r"\A:::thinking.*?(?::::|\Z)",  # LibreChat
    r'<details type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>\s*|\Z)',  # Open WebUI
    r"<tool_call>.*?(?:</tool_call>\s*|\Z)",
)
_UNSPOKEN = re.compile("|".join(_MARKS), re.DOTALL | re.IGNORECASE)


def spoken_part(reply: str) -> str:
    return _UNSPOKEN.sub("", reply).strip()
