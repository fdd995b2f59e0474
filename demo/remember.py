"""Tell fixtures to a Household, with their recorded answers in place of a model, and print what is said.

python demo/remember.py HOUSEHOLD.db FIXTURE.json...
"""

import json
import sys
from datetime import date
from pathlib import Path

import ftest

household, *paths = sys.argv[1:]
fixtures = [json.loads(Path(path).read_text("utf-8")) for path in paths]
answers = {turn["text"]: turn.get("recorded") for fixture in fixtures for turn in fixture["turns"]}

with ftest.Household(household, extractor=lambda context: answers[context.text]) as home:
    for fixture in fixtures:
        print(fixture["today"])
        talk = home.conversation(today=date.fromisoformat(fixture["today"]))
        for turn in fixture["turns"]:
            print(f"  {turn['speaker']}: {turn['text']}")
            say = talk.user if turn["speaker"] == "user" else talk.assistant
            say(turn["text"])
