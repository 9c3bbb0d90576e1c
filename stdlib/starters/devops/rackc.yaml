model: lab.yaml
