# Intel's oneDAL, which is kept apart as it runs with an older scikit-learn.
channels: [conda-forge]
dependencies:
  - python=3.13
  - numpy=2.5.4
  - polars=1.44.2
  - pyarrow=25.0.0
  - scipy=1.18.1
  - scikit-learn=1.8.0
  - scikit-learn-intelex=2025.11.0
