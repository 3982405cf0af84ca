package api

import "net/http"

func (s *server) addRoutes() {
	s.get("/healthz", anyone, health)
	s.get("/readyz", anyone, readiness)
	s.get("/", anyone, servePage)
	s.get("/static/*", anyone, serveStatic)
	s.get("/openapi.yaml", pageUser, serveOpenAPIYAML)
	s.get("/openapi.json", pageUser, serveOpenAPIJSON)
	s.get("/metrics", apiUser, serveMetrics)
	s.get("/api/v1/access", apiUser, getAccess)

	const datasets = "/api/v1/datasets"
	s.get(datasets, apiUser, listDatasets)
	s.get("/api/v1/passed-over", apiUser, listPassedOver)
	for path, h := range map[string]handler{
		"":                      getStats,
		"/shards":               listShards,
		"/map":                  getMap,
		"/packing":              getPacking,
		"/samples/{index}":      getSample,
		"/search":               searchDataset,
		"/locate":               locateToken,
		"/findings":             getFindings,
		"/training":             getTraining,
		"/tokens":               listTokens,
		"/tokens/{id}":          getToken,
		"/duplicates":           listDuplicates,
		"/duplicates/{index}":   listGroupMembers,
		"/compare/{other}":      compareDatasets,
		"/leaks":                listTestSets,
		"/leaks/{other}":        listLeaks,
		"/leaks/{other}/{item}": listLeakSamples,
	} {
		s.get(datasets+"/{name}"+path, apiUser, onDataset(h))
	}
	// A route that filters also takes its parameters by POST, as a list of samples may not fit in a URL.
	for path, h := range map[string]handler{
		"/samples":   listSamples,
		"/batch":     getBatch,
		"/histogram": getHistogram,
		"/groups":    listGroups,
		"/export":    exportSamples,
	} {
		s.getOrPost(datasets+"/{name}"+path, onDataset(h))
	}

	s.getOrPost(datasets+"/{name}/tokenize", onDataset(tokenize))

	const tensors = "/api/v1/tensors"
	s.get(tensors, apiUser, listTensorFiles)
	s.get(tensors+"/{file}", apiUser, onTensorFile(listTensors))
	s.get(tensors+"/{file}/values", apiUser, onTensorFile(getTensorValues))
	s.get(tensors+"/{file}/reduce", apiUser, onTensorFile(reduceTensor))

	s.addRunRoutes()

	s.router.notFound = s.newRoute("unmatched", pageUser, func(rq *request) error {
		return notFound("route", "there is no route %s; /openapi.yaml lists them", rq.URL.Path)
	})
	s.router.wrongMethod = s.newRoute("unmatched", pageUser, func(rq *request) error {
		rq.w.Header().Set("Allow", "GET, HEAD")
		return newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "%s does not take %s; use GET", rq.URL.Path, rq.Method)
	})
}

func (s *server) get(pattern string, who audience, h handler) {
	route := s.newRoute(pattern, who, h)
	s.router.add(http.MethodGet, pattern, route)
	s.router.add(http.MethodHead, pattern, route)
}

func (s *server) getOrPost(pattern string, h handler) {
	s.get(pattern, apiUser, h)
	s.router.add(http.MethodPost, pattern, s.newRoute(pattern, apiUser, withJSONBody(h)))
}

func health(rq *request) error { return rq.json(map[string]string{"status": "ok"}) }

func readiness(rq *request) error {
	if !rq.server.catalog.Ready() {
		return unavailable("indexing", "the first indexing is not over")
	}
	return rq.json(map[string]string{"status": "ready"})
}
