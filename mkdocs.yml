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
      - tagging/tagging.md
      - tagging/models.md
      - tagging/python.md
      - tagging/entity-tables.md
      - tagging/anonymizing.md
      - tagging/evaluation.md
  - Data:
      - data/annotating.md
      - data/formats.md
      - data/annotation-tools.md
      - data/labels-and-checks.md
      - data/writing.md
      - data/audit.md
  - Train:
      - training/training.md
      - training/few-labels.md
      - training/fine-tuning.md
      - training/word-vectors.md
      - training/language-models.md
      - training/teachers.md
      - training/distillation.md
  - Deploy:
      - production.md
      - tagging/compiled-core.md
      - tagging/serving.md
      - tagging/ray.md
      - tagging/spacy.md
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
