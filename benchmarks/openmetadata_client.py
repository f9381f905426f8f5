"""Adds edges with OpenMetadata's official client, the fastest way it has, and prints the seconds it took.

Arguments: the server's URL and a token. Input: a JSON list of PUT /lineage bodies.
"""

# mypy: disable-error-code="import-not-found"
import json
import sys
import time

import data_diff
from metadata.generated.schema.api.lineage.addLineage import AddLineageRequest
from metadata.generated.schema.entity.services.connections.metadata.openMetadataConnection import (
    OpenMetadataConnection,
)
from metadata.ingestion.ometa.ometa_api import OpenMetadata


def main(url: str, token: str) -> None:
    data_diff.disable_tracking()  # The client imports it.
    settings = {
        "hostPort": f"{url}/api",
        "authProvider": "openmetadata",
        "securityConfig": {"jwtToken": token},
    }
    client = OpenMetadata(OpenMetadataConnection.model_validate(settings))
    edges = [AddLineageRequest.model_validate(body) for body in json.load(sys.stdin)]
    started = time.perf_counter()
    for edge in edges:
        # By default it would also read each edge's graph back, and take twice as long.
        if "error" in (answer := client.add_lineage(edge, return_lineage=False)):
            sys.exit(answer["error"])
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
