"""Every judgement that Readback makes. Nothing here touches the network, the disk or the clock."""

__all__: list[str] = []
