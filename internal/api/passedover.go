package api

import "laltweb/internal/catalog"

func listPassedOver(rq *request) error {
	page := rq.page()
	if err := rq.done(); err != nil {
		return err
	}
	files := rq.server.catalog.PassedOver()
	total := int64(len(files))
	if err := rq.reservePage(page, total); err != nil {
		return err
	}
	from, to := page.of(total)
	return rq.json(struct {
		listing
		Files []catalog.PassedOver `json:"files"`
	}{rq.listing(page, total), append([]catalog.PassedOver{}, files[from:to]...)})
}
