model: .
