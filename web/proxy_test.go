package web_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"laltweb/internal/storage/storagetest"
)

// freeAddress returns a loopback address for a program that cannot pick a port and report it.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startProgram runs a server until the test ends, and waits for it to listen. It skips the test if there is no such program.
func startProgram(t *testing.T, address, name string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil || testing.Short() {
		t.Skipf("this takes a while, and needs %s on PATH", name)
	}
	// The test's own context ends too soon: later clean-ups may still need the program.
	ctx, stop := context.WithCancel(context.Background())
	program := exec.CommandContext(ctx, name, args...)
	t.Cleanup(func() {
		stop()
		_ = program.Wait()
	})
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return
		}
	}
	t.Fatalf("%s never listened", program)
}

const nginxConfig = `
daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server {
		listen %s ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem;
		location /data/ { proxy_pass %s; proxy_buffering off; }
	}
}`

// startNginx puts nginx with TLS in front of a server, under /data, and returns the URL of that.
func startNginx(t *testing.T, upstream string) string {
	t.Helper()
	donor := httptest.NewTLSServer(nil) // It has a certificate for loopback.
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	folder, address := t.TempDir(), freeAddress(t)
	storagetest.Write(t, folder, files{
		"nginx.conf": fmt.Appendf(nil, nginxConfig, address, upstream),
		"tls.pem": append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
			pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...),
	})
	startProgram(t, address, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log")
	return "https://" + address + "/data/"
}

func TestMainPathsBehindNginx(t *testing.T) {
	// With a path after the host, nginx strips the prefix.
	for name, suffix := range map[string]string{"prefix kept": "", "prefix stripped": "/"} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{key: testKey, basePath: "/data"})
			p.url = startNginx(t, strings.TrimSuffix(p.url, "/data/")+suffix)
			if _, err := chromedp.Call(p.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}); err != nil {
				t.Fatal(err)
			}
			p.do(chromedp.Navigate(strings.TrimSuffix(p.url, "/") + "?api_key=" + testKey + "#/datasets/pets/findings"))
			p.click(".findings a.chip", "4")
			p.waitForText("h1", "Sample 4")
			p.waitForText(".marked", "<s>")
			got := p.download(func() {
				p.click("button", "Export without")
				p.click("dialog button", "Download")
			})
			if want := string(lalt(pets[:4]...)); got != want {
				t.Errorf("the download is %q, want %q", got, want)
			}
			if code := p.copied("curl"); !strings.Contains(code, "$LALTWEB_API_KEY") || !strings.Contains(code, p.url+"api/v1/") {
				t.Errorf("the command does not go through the proxy with the key: %s", code)
			}
		})
	}
}
