"""Evaluates the chart's rules with the real promtool."""

import yaml

from support.parts import ROOT, program, run

RULES = ROOT / "helm/readback/files/rules.yaml"


def promtool(tmp_path, series, **expectations):
    test = {"interval": "1m", "input_series": [{"series": name, "values": values} for name, values in series.items()]}
    (tmp_path / "test.yaml").write_text(yaml.dump({"rule_files": [str(RULES)], "tests": [test | expectations]}))
    run(program("promtool"), "test", "rules", tmp_path / "test.yaml")
