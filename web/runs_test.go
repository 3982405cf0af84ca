package web_test

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"laltweb/internal/api"
	"laltweb/internal/catalog"
	"laltweb/internal/demo"
)

const demoRun = "runs/made_up_run"

func serveDemo(t *testing.T) *tab {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Sources: []catalog.Source{{Path: "demo", Files: demo.Files}}, Runs: demo.Runs()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	server := httptest.NewServer(api.New(c, api.Options{}).Handler)
	t.Cleanup(server.Close)
	return newTab(t, server.URL+"/")
}

func TestFromASpikeToItsCauseAndBack(t *testing.T) {
	p, step := serveDemo(t), fmt.Sprint(demoRun, "/steps/", demo.SpikeStep)
	p.open("runs")
	p.click("a.name", "made_up_run")
	p.waitForView(demoRun)
	p.waitForText(".notice", "made up")
	p.wantFigure("Steps", "400")
	p.wantTexts(".list:has(.swatch) td:nth-child(-n+3)", "demo", "70%", "71,680", "demo_planted_faults", "30%", "30,720")
	p.wantCount(".spike", 1)

	p.click(".spike", "")
	p.waitForView(step)
	p.waitForText(".heading", "spike")
	p.wantCount(".step > li", 8)
	p.wantCount(".step > li:nth-child(-n+3) > div:first-child .badge", 3)
	p.waitForText(".step > li:first-child .pieces", "repeated_run")
	p.waitForText(".remedy", "Export demo_planted_faults without")

	p.click(".step .pieces a", fmt.Sprint("demo_planted_faults ", demo.SpikeSample))
	p.click(".seen a", fmt.Sprint(demo.SpikeStep))
	p.waitForView(step)
	p.click(".choice a", "Trainer's order")
	p.waitForView(step + "?sort=trainer")
	p.wantTexts(".step > li:nth-child(-n+2) b", "Row 0", "Row 1")
	p.press("j")
	p.waitForView(fmt.Sprint(demoRun, "/steps/", demo.SpikeStep+1, "?sort=trainer"))
}

func TestTheTimelineZooms(t *testing.T) {
	p := serveDemo(t)
	p.open(demoRun)
	p.click(".spikes a", "Zoom in")
	p.waitForView(fmt.Sprintf("%s?steps=%d..%d", demoRun, demo.SpikeStep-20, demo.SpikeStep+20))
	p.wantCount(".timeline .bin", 41)
	p.hover(".timeline .bin", "")
	p.waitForText("#tooltip", fmt.Sprint("Step ", demo.SpikeStep-20))
	p.choose("[name=finding]", "repeated_run")
	p.waitFor(`document.querySelector(".bin:nth-child(21) .flagged")?.style.getPropertyValue("--height") === "1" && location.hash.includes("finding=")`)
	p.click(".choice a", "Without")
	p.waitFor(`!document.querySelector(".timeline .flagged") && document.querySelector(".timeline .bin")`)
	p.click(".timeline .bin", "")
	p.waitForView(fmt.Sprint(demoRun, "/steps/", demo.SpikeStep-20))

	p.open(demoRun + "?steps=1..100")
	p.wantCount(".spike, .spikes", 0)
	p.enter("step", "7")
	p.waitForView(demoRun + "/steps/7")
}

func TestAStepPastTheEnd(t *testing.T) {
	p := serveDemo(t)
	p.refusals = true
	p.open(demoRun + "/steps/401")
	p.waitForText(".notice.error", "the run's steps are 1 to 400")
}
