package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

// An installation is made from a repository of its own, which holds the
// checkout's files as they are now, tagged v0.7.3.
type installation struct {
	t    *testing.T
	home string
	env  []string
}

func newInstallation(t *testing.T) *installation {
	t.Helper()
	netns.Require(t)
	in := &installation{t: t, home: t.TempDir(), env: os.Environ()}
	in.env = append(in.env, "GOBIN="+in.home+"/bin", "CHECKOUT="+shareddata.Checkout(t), "GIT_CONFIG_GLOBAL=/dev/null")
	in.shell(`git init -q repository && cd repository
		git --work-tree="$CHECKOUT" add -A
		git -c user.name=test -c user.email=test@example.com commit -q -m release
		git tag v0.7.3 && git reset -q --hard`)
	return in
}

func (in *installation) shell(script string) string {
	in.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = in.home, in.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		in.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (in *installation) want(script string, texts ...string) {
	in.t.Helper()
	output := in.shell(script)
	for _, text := range texts {
		if !strings.Contains(output, text) {
			in.t.Errorf("%s printed no %q:\n%.1000s", script, text, output)
		}
	}
}

// serve removes the repository, so that the binary has no checkout to lean on.
func (in *installation) serve(binary string, env []string) {
	in.t.Helper()
	in.shell("rm -rf repository")
	in.want(binary+" --version", "v0.7.3")
	cmd := exec.Command(filepath.Join(in.home, binary), "serve", "--listen", "127.0.0.1:0")
	cmd.Dir, cmd.Env = in.home, env
	provePageWorks(in.t, browsertest.Launch(in.t), browsertest.StartCommand(in.t, cmd).WaitLines(1)[0])
}

func TestReleaseNeedsNeitherGoNorCheckout(t *testing.T) {
	t.Parallel()
	hostProgram(t, "npm")
	in := newInstallation(t)
	binary := "pathcast-" + runtime.GOOS + "-" + runtime.GOARCH
	platforms, files := "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, []string{binary + ": OK", "pathcast-0.7.3.tgz: OK"}
	if *long { // each platform takes a minute to compile
		platforms, files = "", append(files, "pathcast-darwin-arm64: OK", "pathcast-windows-amd64.exe: OK")
	}
	in.shell("make -C repository release install DIST=../dist " + platforms)
	in.want("cd dist && sha256sum -c SHA256SUMS", files...)
	in.want("tar tzf dist/*.tgz", "package/pathcast.js", "package/pathcast.d.ts", "package/pathcast.wasm", "package/runtime.js", "package/LICENSE")
	in.shell("cmp bin/pathcast dist/" + binary)
	in.want("bin/pathcast completion bash", "__start_pathcast")
	in.serve("bin/pathcast", []string{"PATH=/nowhere"})
}

func TestGoInstallFromALocalRepository(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	// The dependencies come from this machine's module cache. The release's
	// flags let Go reuse the packages that it has compiled.
	in.env = append(in.env, "GOPROXY=file://"+in.shell("go env GOMODCACHE")+"/cache/download", "GOSUMDB=off",
		"GOMODCACHE="+in.home+"/modules", "GOFLAGS=-modcacherw -trimpath "+in.shell("go env GOFLAGS"), "CGO_ENABLED=0")
	in.shell("repository/scripts/install-from-git repository v0.7.3")
	in.serve("bin/pathcast", in.env)
}
