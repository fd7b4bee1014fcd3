"""The queries and panels of which the dashboards are made."""

from typing import Any

Json = dict[str, Any]

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
AGENT = 'agent=~"$agent"'
MISREPORTS = 'verdict=~"not_stored|altered|stored_despite_error"'
BY_VERSION = "{{agent}} {{agent_version}}"
OF_A_VERSION, BY_SOURCE = "agent, agent_version, source", BY_VERSION + " ({{source}})"
WIDTH = 24


def grown(series: str, window: str = "$__range") -> str:
    """What a counter has counted. `increase` alone misses all that a series was born with."""
    return f"((max_over_time({series}[{window}]) unless {series} offset {window}) or increase({series}[{window}]))"


def counted(metric: str, where: str = "", by: str = "", window: str = "$__range") -> str:
    series = f"readback_{metric}_total{{{', '.join(filter(None, (AGENT, where)))}}}"
    return f"sum by ({by}) {grown(series, window)}"


def counted_share(metric: str, where: str, among: str, by: str = "", window: str = "$__range") -> str:
    return f"{counted(metric, where, by, window)} / ({counted(metric, among, by, window)} > 0)"


def writes(where: str = "", by: str = "", window: str = "$__range") -> str:
    return counted("writes", where, by, window)


def share(where: str, by: str = "", window: str = "$__range") -> str:
    return counted_share("writes", where, "", by, window)


def chosen(series: str, window: str = "5m") -> str:
    """Series that have no `agent` label, of the sidecars and hubs that served the chosen agents within the window."""
    serving = f"max by (job, instance) (last_over_time(readback_console_info{{{AGENT}}}[{window}]))"
    return f"({series} and on (job, instance) {serving})"


def of_fleets(gauge: str, where: str = "") -> str:
    """One series for each fleet, however many hubs give it."""
    return f"ledger:readback_hub_{gauge}:max{{{where}}}"


def of_hubs(series: str) -> str:
    return f"({series} and on (job, instance) readback_hub_info)"


def total(series: str, window: str = "$__range") -> str:
    return f"sum {chosen(grown(series, window), window)}"


def rate(metric: str, by: str) -> str:
    return f"sum by ({by}) {chosen(f'rate({metric}[$__rate_interval])')}"


def quantile(part: float, metric: str, by: str = "") -> str:
    return (
        f"histogram_quantile({part}, {rate(f'readback_{metric}_seconds_bucket', ', '.join(filter(None, ('le', by))))})"
    )


def weighed(what: str) -> str:
    series = f'readback_weighed_total{{{AGENT}, what="{what}"}}'
    return f"sum by (weight) ({grown(series, '1h')})"


def figures(figure: str, answers: str, by: str = OF_A_VERSION) -> str:
    """Orders of the last two weeks, as the scorecard counts them."""
    return f'sum by ({by}) (version:readback_order_figures:sum{{{AGENT}, figure=~"{figure}", answer=~"{answers}"}})'


def order_share(figure: str, by: str = OF_A_VERSION) -> str:
    return f"{figures(figure, 'yes', by)} / ({figures(figure, 'yes|no', by)} > 0)"


def wilson(figure: str, sign: str) -> str:
    """A bound of the scorecard's range, which allows for the orders that could not be read."""
    count, of = figures(figure, "yes|unread" if sign == "+" else "yes"), figures(figure, "yes|no|unread")
    width = f"1.96 * sqrt({count} * (1 - {count} / ({of} > 0)) + 1.96 ^ 2 / 4)"
    return f"({count} + 1.96 ^ 2 / 2 {sign} {width}) / ({of} + 1.96 ^ 2)"


def panel(
    kind: str, title: str, about: str, unit: str, queries: dict[str, str], options: Json, **defaults: Any
) -> Json:
    is_instant = kind != "timeseries"
    targets = [
        {"refId": chr(ord("A") + n), "datasource": SOURCE, "expr": expr, "legendFormat": legend}
        | {"instant": is_instant, "range": not is_instant}
        for n, (legend, expr) in enumerate(queries.items())
    ]
    config = {"defaults": {"unit": unit, "min": 0, **defaults}, "overrides": []}
    head = {"type": kind, "title": title, "description": about, "datasource": SOURCE}
    return head | {"targets": targets, "options": options, "fieldConfig": config}


def steps(first: str, *later: tuple[float, str]) -> Json:
    return {"mode": "absolute", "steps": [{"value": value, "color": color} for value, color in ((None, first), *later)]}


LAST = {"reduceOptions": {"calcs": ["lastNotNull"]}}
ALARM, CAUTION, PLAIN = steps("green", (0.5, "red")), steps("green", (0.5, "orange")), steps("text")


def stat(title: str, about: str, query: str, colors: Json = PLAIN, unit: str = "short", legend: str = "") -> Json:
    options = LAST | {"graphMode": "none", "textMode": "value_and_name" if legend else "value"}
    return panel(
        "stat", title, about, unit, {legend: query}, options, thresholds=colors, decimals=int(unit == "percentunit")
    )


def bars(title: str, about: str, legend: str, query: str, unit: str = "short") -> Json:
    options = LAST | {"orientation": "horizontal", "displayMode": "basic", "namePlacement": "left"}
    return panel(
        "bargauge",
        title,
        about,
        unit,
        {legend: query},
        options,
        thresholds=steps("blue"),
        displayName=legend.replace("{{", "${__field.labels.").replace("}}", "}"),  # or a lone bar has no name
        decimals=int(unit == "percentunit"),
    )


def graph(title: str, about: str, unit: str, queries: dict[str, str]) -> Json:
    options = {"legend": {"showLegend": True, "displayMode": "list", "placement": "bottom"}}
    return panel("timeseries", title, about, unit, queries, options, color={"mode": "palette-classic"})


def ranged(title: str, about: str, figure: str) -> Json:
    """A share for each version over time, between the dashed bounds of its 95% range."""
    bounds = {f"{BY_SOURCE} {name}": wilson(figure, sign) for name, sign in (("low", "-"), ("high", "+"))}
    made = graph(title, about, "percentunit", {BY_SOURCE: order_share(figure)} | bounds)
    dashed = {"id": "custom.lineStyle", "value": {"fill": "dash", "dash": [4, 6]}}
    made["fieldConfig"]["overrides"] = [
        {"matcher": {"id": "byFrameRefID", "options": query}, "properties": [dashed]} for query in "BC"
    ]
    return made


def dashboard(uid: str, title: str, about: str, since: str, *rows: list[Json]) -> Json:
    panels: list[Json] = []
    top = 0
    for row in rows:
        width, height = WIDTH // len(row), 4 if row[0]["type"] == "stat" else 8
        for place, one in enumerate(row):
            panels.append(
                {"id": len(panels) + 1, "gridPos": {"x": place * width, "y": top, "w": width, "h": height}} | one
            )
        top += height
    agents = {
        "type": "query",
        "name": "agent",
        "label": "Agent",
        "datasource": SOURCE,
        "query": "label_values(readback_writes_total, agent)",
        "refresh": 2,
        "multi": True,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": "All", "value": "$__all"},
    }
    consoles = {
        "type": "query",
        "name": "console",
        "label": "Console",
        "datasource": SOURCE,
        "query": f"label_values(readback_console_info{{{AGENT}}}, url)",
        "refresh": 2,
    }
    link = {
        "type": "link",
        "title": "Open the console",
        "url": "${console:raw}/",
        "icon": "external link",
        "tooltip": "",
    }
    link_options = {"targetBlank": True, "asDropdown": False, "includeVars": False, "keepTime": False, "tags": []}
    return {
        "links": [link | link_options],
        "uid": uid,
        "title": title,
        "description": about,
        "tags": ["readback"],
        "schemaVersion": 39,
        "refresh": "30s",
        "time": {"from": f"now-{since}", "to": "now"},
        "templating": {
            "list": [
                {"type": "datasource", "name": "datasource", "label": "Data source", "query": "prometheus"},
                agents,
                consoles,
            ]
        },
        "panels": panels,
    }
