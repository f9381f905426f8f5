package standin

import (
	"net/http"
	"slices"
)

func (s *Server) routeQuality() {
	s.route("POST /dataQuality/testCases/testCaseResults/{fqn}", func(c call) (int, any) {
		s.validate("api/tests/createTestCaseResult.json", c.body)
		testCase, key := s.named(testCases, c.PathValue("fqn")), "result "+moment(c.body)
		if s.seriesOf(testCase)[key] != nil {
			refuse(http.StatusConflict, "Entity already exists")
		}
		s.seriesOf(testCase)[key] = c.body
		testCase.keepLatest("testCaseResult", c.body)
		return http.StatusCreated, c.body
	})
	s.route("GET /dataContracts/entity", func(c call) (int, any) {
		return http.StatusOK, live(s.contractOf(s.withID(tables, c.FormValue("entityId"))), contracts, c.FormValue("entityId")).Object
	})
	s.route("PUT /dataContracts/{id}/results", func(c call) (int, any) {
		s.validate("entity/datacontract/dataContractResult.json", c.body)
		contract := s.withID(contracts, c.PathValue("id"))
		expect(c.body["dataContractFQN"] == contract.fqn(), "the result is another contract's")
		s.seriesOf(contract)["result "+text(c.body["id"])] = c.body
		contract.keepLatest("latestResult", Object{"timestamp": c.body["timestamp"], "status": c.body["contractExecutionStatus"], "message": c.body["result"]})
		return http.StatusOK, c.body
	})
	s.route("PUT /pipelines/{fqn}/status", func(c call) (int, any) {
		s.validate("entity/data/pipeline.json#/definitions/pipelineStatus", c.body)
		pipeline := s.named(pipelines, c.PathValue("fqn"))
		for _, task := range items(c.body["taskStatus"]) {
			expect(hasNamed(pipeline.Object["tasks"], object(task)["name"]), "Invalid task name %v", object(task)["name"])
		}
		s.seriesOf(pipeline)["status "+moment(c.body)] = c.body
		pipeline.keepLatest("pipelineStatus", c.body)
		return http.StatusOK, pipeline.Object
	})
}

func hasNamed(list, name any) bool {
	return slices.ContainsFunc(items(list), func(item any) bool { return object(item)["name"] == name })
}

func (r *record) keepLatest(field string, value Object) {
	if number(object(r.Object[field])["timestamp"]) <= number(value["timestamp"]) {
		r.Object[field] = value
	}
}

func (s *Server) contractOf(table *record) *record {
	for _, contract := range s.state.byName[contracts] {
		if contract.parent == table {
			return contract
		}
	}
	return nil
}

func (s *Server) checkContract(contract *record) {
	other := s.contractOf(contract.parent)
	expect(other == nil || other.fqn() == contract.fqn(), "A data contract already exists for the table")
	columns := items(contract.Object["schema"])
	for i, column := range columns {
		name := object(column)["name"]
		expect(hasNamed(contract.parent.Object["columns"], name) && !hasNamed(columns[:i], name), "Field %v is not in the table, or is repeated", name)
	}
}
