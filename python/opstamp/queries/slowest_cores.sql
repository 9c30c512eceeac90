-- Each core's kernel time against the median core's in the same launch, as a mean over launches; the slowest first.
-- The label `machine` tells machines apart. Runs with error findings are left out.
WITH spans AS (
  SELECT zones.run, zones.op, tracks.device, tracks.core_x, tracks.core_y,
         max(zones.begin_cycle + zones.cycles) - min(zones.begin_cycle) AS cycles
  FROM zones
  JOIN runs ON runs.run = zones.run AND runs.ok
  JOIN tracks ON tracks.run = zones.run AND tracks.track = zones.track
  WHERE zones.role = 'kernel' AND zones.state = 'exact'
  GROUP BY zones.run, zones.op, tracks.device, tracks.core_x, tracks.core_y
), launches AS (
  SELECT run, op, median(cycles) AS median_cycles FROM spans GROUP BY run, op
)
SELECT coalesce(labels.value, '') AS machine, device, core_x, core_y, count(*) AS launches,
       round(avg(cycles / median_cycles), 6) AS times_the_median
FROM spans
JOIN launches ON launches.run = spans.run AND launches.op = spans.op AND median_cycles > 0
LEFT JOIN labels ON labels.run = spans.run AND labels.name = 'machine'
GROUP BY coalesce(labels.value, ''), device, core_x, core_y
ORDER BY times_the_median DESC, machine, device, core_x, core_y
