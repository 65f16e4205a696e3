# Builds the binary, the wheel and the Blender extension for each system. A tag also drafts a release with them.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # `name` is the runner's OS and architecture, by which the action finds its download.
          - { name: Windows-X64, os: windows-latest, target: x86_64-pc-windows-msvc, blender: windows-x64 }
          - { name: macOS-ARM64, os: macos-latest, target: aarch64-apple-darwin, blender: macos-arm64 }
          - { name: macOS-X64, os: macos-latest, target: x86_64-apple-darwin, blender: macos-x64 }
          - { name: Linux-X64, os: ubuntu-latest, target: x86_64-unknown-linux-gnu, blender: linux-x64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run: { shell: bash }
    env:
      # So that Windows needs no Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          # An old glibc, so that the binary runs on any Linux that Blender does.
          manylinux: "2014"
          args: --profile dist --out wheels
      - run: python scripts/package.py wheels/*.whl --name ${{ matrix.name }} --platform ${{ matrix.blender }} -o dist
      - name: Convert the sample with what was packaged
        if: matrix.name != 'macOS-X64'
        run: |
          tar -xzf dist/animc-${{ matrix.name }}.tar.gz
          ./animc convert samples/boxer.glb -o boxer.animc
          ./animc diff samples/boxer.glb boxer.animc
          ./animc convert samples/boxer.dump.json -o boxer.mcaddon
          ./animc validate --strict boxer.animc boxer.mcaddon
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: |
          sha256sum -- * > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
