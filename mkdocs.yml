site_name: Laminer
site_description: Named entity recognition that trains on a CPU and tags without PyTorch
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another host

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - tutorial.md
  - Tag:
      - tagging.md
      - python.md
      - evaluation.md
  - Data:
      - formats.md
      - annotation-tools.md
      - labels-and-checks.md
      - writing.md
      - audit.md
  - Train:
      - training.md
      - fine-tuning.md
      - word-vectors.md
      - language-models.md
      - distillation.md
  - Deploy:
      - production.md
      - serving.md
      - ray.md
      - spacy.md
  - The papers:
      - amff.md
      - multi-context.md
      - baselines.md
      - findings.md
      - tables.md
  - Reference:
      - api.md
      - settings.md
      - benchmarks.md
      - architecture.md
