name: Check

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - uses: google-github-actions/setup-gcloud@v3
        with:
          install_components: alpha,beta,cloud-firestore-emulator
      - uses: mamba-org/setup-micromamba@v2
      - name: Let tests read gcloud's help in a namespace with no network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - name: Check the real image
        run: |
          docker build --tag onenote-mcp .
          npm run check:image -- onenote-mcp
