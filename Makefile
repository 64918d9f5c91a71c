VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
BENCHMARKS ?= $(patsubst bench/%/main.go,%,$(wildcard bench/*/main.go))
TESTFLAGS ?=

RELEASE_FLAGS = -tags release -trimpath -ldflags '-s -w -X main.release=$(VERSION)'
FOR_WASM = GOOS=js GOARCH=wasm GOFLAGS="$$(go env GOFLAGS) -race=false"
PACK = CGO_ENABLED=0 go run ./www/internal/pack

.PHONY: test sim planted lint generate bench release install worker wasm embedded
.NOTPARALLEL:

test: ## Run every test, after installing the browser and other tools where it can.
	@scripts/install-test-tools || true
	@scripts/test $(TESTFLAGS)

sim: ## Simulate at full size: 1,000 peers, and 1,000 seeds of each kind of network. Then flood a real host, and search among 139 real peers.
	go test -count=1 -timeout 4h ./peer/sim -long
	go test -count=1 ./peer -run Flood -flood
	go test -count=1 -timeout 30m ./e2e -run HasADirectory -long

planted: ## Show that the simulator's checker catches each planted fault; FAULTS=lease picks some.
	go run ./peer/sim/planted $(FAULTS)

lint: node_modules ## Check all Go, for both builds, and all JavaScript.
	golangci-lint run ./...
	$(FOR_WASM) golangci-lint run --tests=false \
		$$($(FOR_WASM) go list -deps -f '{{if and .Module .Module.Main}}{{.Dir}}{{end}}' ./wasm ./signaling/worker)
	cd bench && golangci-lint run ./... && $(FOR_WASM) golangci-lint run ./*/wasm
	npx biome ci --error-on-warnings --colors=off
	npx tsc --checkJs --project .
	npx tsc --checkJs --project signaling/worker
	npx tsc --checkJs --project www/npm

generate: ## Rewrite the generated code.
	go generate ./...
	@# Naming the field in each decoding error would add 2% to the page's download.
	find internal peer -name '*_gen.go' -exec perl -ni -e 'print unless /err = msgp.WrapError/' {} +

bench: node_modules wasm ## Run the benchmarks, one at a time; BENCHMARKS=hub picks some.
	if [ -f bench/package.json ]; then cd bench && npm ci --ignore-scripts; fi
	cd bench && for name in $(BENCHMARKS); do echo "== $$name"; go run ./$$name || exit; done

install: embedded ## Put a self-contained pathcast in GOBIN.
	CGO_ENABLED=0 go install $(RELEASE_FLAGS) ./cmd/pathcast

release: embedded ## Write self-contained binaries, the npm package and checksums to dist/.
	mkdir -p '$(DIST)' && rm -f '$(DIST)'/pathcast-* '$(DIST)/SHA256SUMS'
	for platform in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build $(RELEASE_FLAGS) -o '$(DIST)'/pathcast-$$GOOS-$$GOARCH$$(go env GOEXE) ./cmd/pathcast || exit; \
	done
	scripts/pack-npm '$(VERSION)' '$(DIST)'
	cd '$(DIST)' && { sha256sum pathcast-* 2>/dev/null || shasum -a 256 pathcast-*; } > SHA256SUMS

worker: ## Build the Cloudflare Worker's hub and page; wrangler calls this.
	rm -rf signaling/worker/build
	$(PACK) -site signaling/worker/build/site
	$(FOR_WASM) go build -trimpath -ldflags '-s -w' -o signaling/worker/build/hub.wasm ./signaling/worker

wasm:
	$(PACK)

embedded:
	$(PACK) -embed www/release

node_modules: package-lock.json
	npm ci
	@touch $@
