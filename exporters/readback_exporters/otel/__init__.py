"""OpenTelemetry over OTLP, set by the standard `OTEL_*` variables. The SDK is imported only if one asks for it."""

from collections.abc import Mapping

SIGNALS = ("traces", "logs", "metrics")


def wanted(environment: Mapping[str, str]) -> dict[str, str]:
    """The signals to send, each with its protocol. Unlike an SDK, Readback sends nothing unless it is told to."""

    def value(name: str) -> str:
        return environment.get(f"OTEL_{name.upper()}", "").strip().lower()

    found = {}
    for signal in SIGNALS if value("sdk_disabled") != "true" else ():
        exporters = value(f"{signal}_exporter").replace(" ", "")
        has_endpoint = value(f"exporter_otlp_{signal}_endpoint") or value("exporter_otlp_endpoint")
        if "otlp" in exporters.split(",") or (has_endpoint and not exporters):
            found[signal] = (
                value(f"exporter_otlp_{signal}_protocol") or value("exporter_otlp_protocol") or "http/protobuf"
            )
    return found
