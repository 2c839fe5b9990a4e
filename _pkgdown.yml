destination: site

template:
  bootstrap: 5

reference:
  - title: Fill a table
    contents:
      - infill
      - infill-rules
      - completed
      - predict.infill
      - summary.infill
      - as_mids
      - with.infill
      - step_impute_infill
  - title: Methods and their settings
    contents:
      - infill-auto
      - tdm
      - infill-ot
      - infill-mixture
      - infill-forest
      - infill-chained
      - infill-dae
  - title: In place of mice and missForest
    contents:
      - fast_mice
      - fast_missforest
      - mice.impute.infill
  - title: Synthetic rows
    contents:
      - ctgan
      - synthesize
      - ctgan_augment
      - score_synthesis
  - title: Plots
    contents:
      - plot_gaps
      - starts_with("plot.")
  - title: Compare methods
    contents:
      - compare_imputers
      - make_missing
      - score_imputation
  - title: Exact transport
    contents:
      - ot_solve

articles:
  - title: Guides
    navbar: ~
    contents:
      - getting-started
      - mice-and-missforest
      - inference
      - prediction
      - synthesis
      - benchmarks
      - algorithms
