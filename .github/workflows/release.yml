name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      # npm knows this job by its identity, and signs the provenance statement with it.
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: The tag names the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      # npm takes provenance only from the repository that the package names.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm run tarball
      - name: Attach the tarball to a GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        # A job that is run again finds the release made.
        run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" ./*.tgz --generate-notes
      - name: Publish to npm, as its trusted publisher
        run: npm publish ./*.tgz --provenance --access public
