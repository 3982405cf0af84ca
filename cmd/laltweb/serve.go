package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"laltweb/internal/api"
	"laltweb/internal/catalog"
	"laltweb/internal/demo"
	"laltweb/internal/pool"
)

// drainTime is how long requests in flight get to finish. It fits in Kubernetes' default grace period.
const drainTime = 25 * time.Second

type addressFlag struct {
	Addr string `group:"Serving" default:"127.0.0.1:8377" placeholder:"HOST:PORT" help:"Where to listen. Port 0 picks a free one. Default: ${default}."`
}

// address also reads a port alone, or none, which stays on loopback.
func (f addressFlag) address() string {
	if _, err := strconv.Atoi(f.Addr); err == nil || f.Addr == "" {
		return "127.0.0.1:" + f.Addr
	}
	return f.Addr
}

type serveCommand struct {
	addressFlag
	APIKey     string   `group:"Serving" placeholder:"KEY" xor:"auth" help:"The key that other users and machines must send. Default: generated, and printed in the URL. The demo has none."`
	NoAuth     bool     `group:"Serving" xor:"auth" help:"Ask nobody for a key."`
	AllowHost  []string `group:"Serving" placeholder:"HOST" help:"Names besides loopback's by which requests without the key may reach the server, as through a proxy."`
	CORSOrigin []string `group:"Serving" placeholder:"ORIGIN" name:"cors-origin" help:"Other sites whose pages may call the API, such as https://grafana.example.com."`
	BasePath   string   `group:"Serving" placeholder:"/PREFIX" help:"The prefix under which a proxy shows the server, whether or not it strips it."`

	Paths []string `arg:"" optional:"" name:"path" help:"What to open. Default: the demo."`
}

func (cmd *serveCommand) Run(ctx context.Context, a *app) error {
	options, err := a.catalogOptions(cmd.Paths)
	if err != nil {
		return err
	}
	options.Watch = true
	isDemo := len(options.Sources)+len(options.Runs) == 0
	if isDemo {
		options.Sources = []catalog.Source{{Path: "demo", Files: demo.Files}}
		options.Runs = demo.Runs()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmd.address())
	if err != nil {
		return fmt.Errorf("%w; choose another --addr (port 0 picks a free one)", err)
	}
	defer listener.Close()
	c, err := openCatalog(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()

	access := api.Options{
		APIKey: strings.TrimSpace(cmd.APIKey), AllowHosts: cmd.AllowHost, CORSOrigins: cmd.CORSOrigin,
		BasePath: api.CleanBasePath(cmd.BasePath), Version: buildVersion(), Log: a.log,
	}
	// The demo is public, unless a file of the user's is opened beside it.
	isPublic := cmd.NoAuth || isDemo && !namesFiles(options.Settings)
	if access.APIKey == "" && !isPublic {
		access.APIKey, access.KeyIsGenerated = rand.Text(), true
	}
	pool.KeepSchedulerResponsive()
	server := api.New(c, access)
	fmt.Fprint(a.stdout, greeting(listener.Addr(), access))
	defer a.terminal.showProgress("indexing", c.Progress)()

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.log.Info().Msg("finishing the requests in flight")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(drain); errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return nil
}

// namesFiles reports whether settings open a file whose content the API shows.
func namesFiles(settings catalog.Settings) bool {
	return settings.Model != "" || settings.Tokenizer != "" || len(settings.Against) > 0
}

// greeting returns the page's URL and, where there is a key, a curl command on a second line.
// A key that the user gave is left out, since output often ends in a log.
func greeting(address net.Addr, access api.Options) string {
	page := &url.URL{Scheme: "http", Host: reachableAt(address.String()), Path: access.BasePath + "/"}
	if access.APIKey == "" {
		return page.String() + "\n"
	}
	key, datasets := "$LALTWEB_API_KEY", page.JoinPath("api/v1/datasets").String()
	if access.KeyIsGenerated {
		key, page.RawQuery = access.APIKey, "api_key="+access.APIKey
	}
	return fmt.Sprintf("%s\ncurl -H \"Authorization: Bearer %s\" '%s'\n", page, key, strings.ReplaceAll(datasets, "'", "%27"))
}

// reachableAt puts loopback in the place of "every address".
func reachableAt(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return "127.0.0.1:" + port
	}
	return address
}
