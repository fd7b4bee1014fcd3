"""OpenTelemetry over OTLP. The standard `OTEL_*` variables configure it, and the SDK is imported only if they ask."""

from collections.abc import Mapping

SIGNALS = ("traces", "logs", "metrics")


def wanted(environment: Mapping[str, str]) -> dict[str, str]:
    """Return each signal to send, with its protocol. Unlike an SDK, Readback sends nothing unless it is told to."""

    def value(name: str) -> str:
        return environment.get(f"OTEL_{name.upper()}", "").strip().lower()

    found = {}
    for signal in SIGNALS if value("sdk_disabled") != "true" else ():
        exporters = value(f"{signal}_exporter").replace(" ", "")
        has_endpoint = value(f"exporter_otlp_{signal}_endpoint") or value("exporter_otlp_endpoint")
        if "otlp" in exporters.split(",") or (has_endpoint and not exporters):
            protocol = value(f"exporter_otlp_{signal}_protocol") or value("exporter_otlp_protocol")
            found[signal] = protocol or "http/protobuf"
    return found
