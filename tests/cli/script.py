"""A scripted reviewer, and gold in short."""


class Script:
    """A console that gives these answers, one for each question; `.` is Enter."""

    def __init__(self, answers):
        self.answers, self.asked, self.refusals = iter(answers.split("|")), [], []

    def key(self, about, keys):
        answer = self.line(about)
        assert answer in keys, about
        return answer

    def line(self, label, completions=()):
        self.asked.append(label)
        answer = next(self.answers, None)
        if answer is None:
            raise EOFError
        return "" if answer == "." else answer

    def refuse(self, reason):
        self.refusals.append(reason)


def facts(gold):
    who = {entity.handle: entity.label for entity in gold.entities} | {"user": "user"}
    return [(who[each.subject], each.predicate, each.value or who[each.object]) for each in gold.statements]
