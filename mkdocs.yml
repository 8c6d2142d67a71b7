site_name: holdsup
site_description: Will the finding hold up?
strict: true
theme:
  name: material
  font: false
  palette: { primary: white }
  features: [navigation.sections, content.code.copy]
extra_css: [site.css]
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.snippets: { check_paths: true }
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: ["docs/hooks.py:DeclaredSignatures"]
            docstring_style: numpy
            docstring_options: { warnings: false }
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
nav:
  - Start: index.md
  - The web app: app.md
  - Tutorials:
      - tutorials/ethics-application.md
      - tutorials/translation-review.md
      - tutorials/replication-project.md
  - Commands:
      - plan: commands/plan.md
      - search: commands/search.md
      - compare: commands/compare.md
      - confirm: commands/confirm.md
      - assess: commands/assess.md
      - size: commands/size.md
      - pool: commands/pool.md
      - translate: commands/translate.md
      - simulate: commands/simulate.md
      - explain: commands/explain.md
      - select: commands/select.md
      - reproduce: commands/reproduce.md
  - Reference:
      - design-file.md
      - files.md
      - animal-tables.md
      - review-tables.md
      - running.md
      - reference/cli.md
      - reference/python.md
      - reference/stats.md
      - from-r.md
  - Methods:
      - methods/planning.md
      - methods/replication.md
      - methods/meta-analysis.md
      - methods/defaults.md
  - Trust:
      - validation.md
      - limits.md
      - performance.md
      - architecture.md
