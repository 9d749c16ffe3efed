version: "2"

run:
  build-tags: [kernel, outside, slurm]

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - modernize
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
