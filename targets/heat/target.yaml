# The templates and stacks.json are serialized by rackc itself.
files:
  - {template: stack.py.tera, path: stack.py, executable: true}
