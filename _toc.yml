format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/ledger
      - file: book/rerunning
      - file: book/primer_bearings
      - file: book/primer_learning
  - caption: The problem
    chapters:
      - file: notebooks/00_forgetting
      - file: notebooks/01_data
  - caption: "New conditions: R-REMIND"
    chapters:
      - file: notebooks/02_inception
      - file: notebooks/03_rremind
      - file: notebooks/04_features
      - file: book/rremind_tables
  - caption: "New faults: MCIL"
    chapters:
      - file: notebooks/05_mcil
      - file: notebooks/06_noise
      - file: book/mcil_tables
  - caption: Beyond the papers
    chapters:
      - file: notebooks/07_buffer
      - file: notebooks/08_spectral
      - file: notebooks/09_unknown
      - file: notebooks/10_transfer
      - file: notebooks/11_recordings
      - file: notebooks/12_lifetime
  - caption: Other methods, and your own
    chapters:
      - file: notebooks/13_families
      - file: notebooks/14_own_method
      - file: notebooks/15_benchmark
      - file: book/choosing
  - caption: Reference
    chapters:
      - file: book/commands
      - file: book/reference
      - file: book/streams
      - file: book/tracks
      - file: book/files
      - file: book/diagnosis
      - file: book/screening
      - file: book/speed
      - file: book/own
      - file: book/instructors
      - file: book/contributing
      - file: book/glossary
      - file: book/bibliography
      - file: book/status
