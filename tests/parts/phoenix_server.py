"""Phoenix's own command, without its gRPC receiver, which listens on every interface whatever the settings say."""

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main


async def stay_closed(_):
    pass


GrpcServer.__aenter__ = stay_closed
main()
