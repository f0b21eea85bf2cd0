- id: vqimage
  name: vqimage
  description: Make PNG and GIF files smaller, in place.
  entry: vqimage compress --in-place
  language: python
  types_or: [png, gif]
  require_serial: true
- id: vqimage-check
  name: vqimage (check)
  description: Fail if a PNG or GIF file could be smaller, and change nothing.
  entry: vqimage compress --check --quiet
  language: python
  types_or: [png, gif]
  require_serial: true
