# A model is a whole folder, so no hook takes file names. Name a model other than `.` in `args`.
- id: rackc-check
  name: rackc check
  description: Report what is wrong with the model.
  entry: rackc check
  language: rust
  pass_filenames: false
  always_run: true

- id: rackc-fix
  name: rackc check --fix
  description: Correct clear misspellings in the model, and report what is still wrong.
  entry: rackc check --fix
  language: rust
  pass_filenames: false
  always_run: true

- id: rackc-output
  name: rackc compile --check
  description: Fail if the committed output or the lock file is stale.
  entry: rackc compile --check --locked
  language: rust
  pass_filenames: false
  always_run: true
