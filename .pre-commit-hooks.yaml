# A pack's files refer to each other, so the hooks check whole folders, not only the files that changed.
- id: animc-validate
  name: animc validate
  description: Checks animations and Bedrock packs. The first run builds animc, which takes a few minutes.
  language: python
  entry: animc validate
  args: [.]
  pass_filenames: false
  files: (?i)(\.(animc|glb|gltf|fbx|bvh|bin|json|png|tga|mcpack|mcaddon|bbmodel|ajblueprint)|animc\.toml)$

- id: animc-validate-system
  name: animc validate
  description: The same, with the animc that is on PATH.
  language: system
  entry: animc validate
  args: [.]
  pass_filenames: false
  files: (?i)(\.(animc|glb|gltf|fbx|bvh|bin|json|png|tga|mcpack|mcaddon|bbmodel|ajblueprint)|animc\.toml)$
