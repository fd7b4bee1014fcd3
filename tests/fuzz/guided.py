"""Coverage-guided fuzzing, where atheris is installed: PYTHONPATH=tests python -m fuzz.guided TARGET [FLAG ...]

The flags are libFuzzer's, such as -max_total_time=60.
"""

import random
import sys
import tempfile
from pathlib import Path

import atheris

from fuzz import TARGETS
from fuzz.mutating import mutated


def main(name, *flags):
    run, samples = TARGETS[name]
    run(samples[0])
    for module in [module for named, module in sys.modules.items() if named.startswith("readback_")]:
        _instrument(module, module.__name__)

    def mutate(data, longest, seed):
        chance = random.Random(seed)
        return mutated(chance, [data])[:longest] if chance.random() < 0.5 else atheris.Mutate(data, longest)

    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples):
            Path(corpus, str(number)).write_bytes(sample)
        atheris.Setup([sys.argv[0], corpus, "-max_len=8192", "-timeout=10", *flags], run, custom_mutator=mutate)
        atheris.Fuzz()


def _instrument(holder, module):
    for value in list(vars(holder).values()):
        if getattr(value, "__module__", None) == module:
            if isinstance(value, type):
                _instrument(value, module)
            elif hasattr(value, "__code__"):
                atheris.instrument_func(value)


if __name__ == "__main__":
    main(*sys.argv[1:])
