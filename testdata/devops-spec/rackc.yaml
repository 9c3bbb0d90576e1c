model: lab.yaml
lint:
  # The point of this project is the older spelling.
  allow: [deprecated-key]
