-- Each op's median kernel time at each commit, and its change from the commit before.
-- It needs the label `commit`. Runs with error findings are left out.
WITH commits AS (
  SELECT ops.name AS op, labels.value AS commit_id, min(runs.time) AS first_time,
         count(*) AS launches, median(ops.kernel_ns) AS median_ns
  FROM ops
  JOIN runs ON runs.run = ops.run AND runs.ok
  JOIN labels ON labels.run = ops.run AND labels.name = 'commit'
  WHERE ops.kernel_ns IS NOT NULL
  GROUP BY ops.name, labels.value
)
SELECT op, commit_id, launches, median_ns,
       100 * (median_ns / nullif(lag(median_ns) OVER (PARTITION BY op ORDER BY first_time, commit_id), 0) - 1)
         AS change_percent
FROM commits
ORDER BY op, first_time, commit_id
