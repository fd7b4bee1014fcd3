"""A CDS Hooks service on HealthChain, which suggests the order that a call's prefetch holds."""

import sys
import uuid

import uvicorn
from healthchain.gateway import CDSHooksService, HealthChainAPI
from healthchain.models.responses.cdsresponse import Action, Card, CDSResponse, Source, Suggestion

service = CDSHooksService()


@service.hook("patient-view", id="advice")
def advise(call):
    action = Action(type="create", description="Order it", resource=call.prefetch["order"])
    suggestion = Suggestion(label="Order it", uuid=str(uuid.uuid4()), isRecommended=True, actions=[action])
    card = Card(
        uuid=str(uuid.uuid4()),
        summary="Start warfarin",
        indicator="info",
        source=Source(label="Advisor"),
        selectionBehavior="at-most-one",
        suggestions=[suggestion],
    )
    return CDSResponse(cards=[card])


app = HealthChainAPI()
app.register_service(service, path="/cds")
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
