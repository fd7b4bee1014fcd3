"""Writes the files that the chart takes from code: its dashboards, its values' schema, and lists of settings.

Run it after a change to `dashboards.py`, `chart_schema.py` or the settings. A test fails until then.
"""

import json
from pathlib import Path

import chart_schema
import dashboards

CHART = Path(__file__).parents[1] / "helm/readback"


def files() -> dict[Path, str]:
    made = {CHART / f"files/dashboards/{board['uid']}.json": board for board in dashboards.ALL}
    made[CHART / "values.schema.json"] = chart_schema.SCHEMA
    made[CHART / "files/settings.json"] = {
        "shared": sorted(chart_schema.SHARED),
        "exporters": sorted(chart_schema.EXPORTERS),
    }
    return {path: json.dumps(content, indent=1) + "\n" for path, content in made.items()}


if __name__ == "__main__":
    for path, content in files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
