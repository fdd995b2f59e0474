"""What the parent of the forked commands does beforehand: all the imports, and one run to fill the caches."""

import gc
import io
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import ftest
from ftest.cli.main import application

LIBRARIES = ("httpcore2", "networkx", "openai.resources", "phonenumbers", "pint", "tests.forked")
STARTER = Path(__file__).parent.parent / "fixtures" / "03-soccer.json"

own = [module.name for module in walk_packages(ftest.__path__, "ftest.") if module.name != "ftest.__main__"]
for name in (*own, *LIBRARIES):
    import_module(name)
with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
    application()(["run", "-replay", "-json", "-ontology", "built-in", str(STARTER)], standalone_mode=False)
gc.freeze()
