name: book

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest # comes with Chrome and npm
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make data book test test-install
      - if: matrix.python == '3.13'
        uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  # To publish, choose GitHub Actions as the source under Settings > Pages,
  # and set the repository variable PUBLISH to true.
  publish:
    if: vars.PUBLISH == 'true' && github.event_name == 'push' && github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
