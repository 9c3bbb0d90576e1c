attributes: {}
