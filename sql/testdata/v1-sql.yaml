data: {dataset: penguins}
sources: {islands: islands.csv}
stages:
  - type: SQLTransformer
    statement: SELECT p.*, area, body_mass_g / 1000 AS kg FROM __THIS__ p LEFT JOIN islands USING (island) WHERE sex IS NOT NULL
  - type: SQLTransformer
    statement: SELECT island, max(area) AS area, round(avg(kg), 3) AS kg FROM __THIS__ GROUP BY island ORDER BY island
