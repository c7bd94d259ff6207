version: "3.1"
nlu:
- intent: travel
  examples: |
    - fly [Mara Voss](traveller) to [Oslo]{"entity": "city"}
    - never mind
