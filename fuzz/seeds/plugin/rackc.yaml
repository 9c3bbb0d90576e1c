release: newton-10.0
plugins: [metrics.fp]
networks: {lan: {}}
nodes: {web: {networks: [lan]}}
