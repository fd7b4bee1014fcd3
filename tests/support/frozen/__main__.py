"""Records the frozen results again. With `--exchanges`, it first records the checks' inputs again too."""

import sys

from support import frozen
from support.frozen import checks, claims, orders

if "--exchanges" in sys.argv:
    frozen.write("exchanges", checks.record_exchanges())
for name, module in (("checks", checks), ("claims", claims), ("orders", orders)):
    frozen.write(name, module.results())
