version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Data flows one way: a package imports only those listed before it.
      rules:
        pool:
          files: ["**/internal/pool/**", "!$test"]
          list-mode: lax
          deny: &later [{pkg: laltweb, desc: a package imports only those before it in .golangci.yml}]
        storage:
          files: ["**/internal/storage/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
        lorenzo:
          files: ["**/internal/lorenzo/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
        tensor:
          files: ["**/internal/tensor/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
        npy:
          files: ["**/internal/npy/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
        vocab:
          files: ["**/internal/vocab/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
        dataset:
          files: ["**/internal/dataset/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
        format:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
            - laltweb/internal/format
        analysis:
          files: ["**/internal/analysis/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
            - laltweb/internal/format
            - laltweb/internal/analysis
        export:
          files: ["**/internal/export/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
            - laltweb/internal/format
            - laltweb/internal/analysis
            - laltweb/internal/export
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
            - laltweb/internal/format
            - laltweb/internal/analysis
            - laltweb/internal/export
            - laltweb/internal/catalog
        api:
          files: ["**/internal/api/**", "!$test"]
          list-mode: lax
          deny: *later
          allow:
            - laltweb/internal/pool
            - laltweb/internal/storage
            - laltweb/internal/lorenzo
            - laltweb/internal/tensor
            - laltweb/internal/npy
            - laltweb/internal/vocab
            - laltweb/internal/dataset
            - laltweb/internal/format
            - laltweb/internal/analysis
            - laltweb/internal/export
            - laltweb/internal/catalog
            - laltweb/internal/api
            - laltweb/web
            - laltweb$
  exclusions:
    presets:
      - common-false-positives
      - std-error-handling
    rules:
      # avo is written to be dot-imported, so that a generator reads like assembly.
      - linters: [revive]
        text: dot-imports
        source: mmcloughlin/avo/

formatters:
  enable:
    - gofumpt
  settings:
    gofumpt:
      module-path: laltweb

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
