# Run once natively and once with GOOS=js GOARCH=wasm: see `make lint`.
version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # Each layer of the core may import those below it, and nothing that does I/O.
        turn:
          files: ["**/core/turn/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/mesh }, { pkg: example.com/pathcast/peer/internal/core/overlay }, { pkg: example.com/pathcast/peer/internal/core/replica }, { pkg: example.com/pathcast/peer/internal/core/match }, { pkg: example.com/pathcast/peer/internal/core/history }, { pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        mesh:
          files: ["**/core/mesh/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/overlay }, { pkg: example.com/pathcast/peer/internal/core/replica }, { pkg: example.com/pathcast/peer/internal/core/match }, { pkg: example.com/pathcast/peer/internal/core/history }, { pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        overlay:
          files: ["**/core/overlay/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/replica }, { pkg: example.com/pathcast/peer/internal/core/match }, { pkg: example.com/pathcast/peer/internal/core/history }, { pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        replica:
          files: ["**/core/replica/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/match }, { pkg: example.com/pathcast/peer/internal/core/history }, { pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        match:
          files: ["**/core/match/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/history }, { pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        history:
          files: ["**/core/history/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/post }, { pkg: example.com/pathcast/peer/internal/core/bell }]
        core:
          files: ["**/peer/internal/core/**", "!$test"]
          deny: [{ pkg: os }, { pkg: net }, { pkg: sync }, { pkg: syscall }, { pkg: crypto/rand }]
        chord-stays-out-of-the-wasm:
          files: ["!**/peer/sim/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/overlay/chord }]
        layers-are-the-cores-own:
          files: ["!**/peer/internal/core/**", "!**/peer/sim/**"]
          deny: [{ pkg: example.com/pathcast/peer/internal/core/ }]
        below-the-peer:
          files: ["**/internal/codec/**", "**/internal/browser/**", "**/nfa/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/peer }, { pkg: example.com/pathcast/internal/command }]
        below-the-commands:
          files: ["**/peer/**", "**/signaling/**", "**/wasm/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/internal/command }]
        harness-is-for-tests:
          files: ["!**/internal/harness/**", "!**/bench/**", "!**/e2e/**", "!$test"]
          deny: [{ pkg: example.com/pathcast/internal/harness }]
    errcheck:
      exclude-functions:
        - (*github.com/coder/websocket.Conn).CloseNow
        - (*example.com/pathcast/peer.Peer).Leave
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: var-declaration
        - name: var-naming
  exclusions:
    presets: [std-error-handling] # Close, Flush and printing to a terminal
    paths: [node_modules]
    rules:
      # Only what other modules can import must have a comment on every name.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: exported"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [example.com/pathcast]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
