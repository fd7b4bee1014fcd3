// An OpenTelemetry Collector with only the components that the tests use, since no registry has a prebuilt one.
package main

import (
	"log"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/exporter/otlphttpexporter"
	"go.opentelemetry.io/collector/otelcol"
	"go.opentelemetry.io/collector/processor/batchprocessor"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/service/telemetry"
)

func components() (found otelcol.Factories, _ error) {
	found.Receivers, _ = otelcol.MakeFactoryMap(otlpreceiver.NewFactory())
	found.Processors, _ = otelcol.MakeFactoryMap(batchprocessor.NewFactory())
	found.Exporters, _ = otelcol.MakeFactoryMap(otlphttpexporter.NewFactory())
	// It has no telemetry of its own.
	found.Telemetry = telemetry.NewFactory(func() component.Config { return &struct{}{} })
	return found, nil
}

func main() {
	providers := []confmap.ProviderFactory{fileprovider.NewFactory()}
	files := confmap.ResolverSettings{ProviderFactories: providers, DefaultScheme: "file"}
	settings := otelcol.CollectorSettings{
		Factories:              components,
		ConfigProviderSettings: otelcol.ConfigProviderSettings{ResolverSettings: files},
	}
	if err := otelcol.NewCommand(settings).Execute(); err != nil {
		log.Fatal(err)
	}
}
