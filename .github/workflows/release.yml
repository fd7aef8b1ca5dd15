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
      # npm signs the provenance statement with this job's identity.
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
        # A job that is run again, once there is a token, finds the release made.
        run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" ./*.tgz --generate-notes
      - name: Publish to npm, if the secret NPM_TOKEN is set
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -z "$NPM_TOKEN" ]; then
            echo "::notice::Not published to npm: the repository has no secret NPM_TOKEN."
            exit
          fi
          registry=$(npm config get registry)
          echo "${registry#*:}:_authToken=\${NPM_TOKEN}" >> ~/.npmrc
          npm publish ./*.tgz --provenance --access public
