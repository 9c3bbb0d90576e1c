product: {version: 2}

cloud:
  name: planes
