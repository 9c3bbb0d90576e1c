files: []
