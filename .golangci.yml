version: "2"

run:
  tests: true
  build-tags:
    - integration

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell # no locale: prose is British, while Go's own names are American
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    revive:
      rules:
        - name: exported
          arguments:
            - disableStutteringCheck
  exclusions:
    presets:
      - std-error-handling # unchecked Close, Flush, Print and Remove

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
