- id: shapelens
  name: shapelens
  description: Find tensor shape bugs in PyTorch code without running it.
  entry: shapelens check --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
