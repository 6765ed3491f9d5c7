"""schemathesis, with requests made from the OpenAPI document: valid ones, and ones just off."""

import logging

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.mark.slow
@pytest.mark.usefixtures("unreachable_printers")
def test_no_request_gets_a_500_or_an_answer_that_the_document_does_not_describe(
    heron, start, caplog
):
    appliance = start()
    headers = {"Authorization": f"Bearer {heron.pair('fuzzer', 'manager')}"}
    appliance.snapshots.refresh()
    document, answered = schemathesis.openapi.from_wsgi("/openapi.json", appliance.app), set()
    operations = [result.ok() for result in document.get_all_operations()]
    for operation in operations:
        strategies = [
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        ]

        @settings(max_examples=25, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(case=strategies[0] | strategies[1])
        def call(case):
            response = case.call_and_validate(headers=headers, checks=CHECKS)
            answered.add((case.operation.label, response.status_code))

        call()
    assert {label for label, _ in answered} == {operation.label for operation in operations}
    assert {200, 422} <= {status for _, status in answered}
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
