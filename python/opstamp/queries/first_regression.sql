-- For each op, the first commit from which every commit is over 5% slower than the mean of those before it.
-- So a commit that was slow once is not named. It needs the label `commit`. Runs with error findings are left out.
WITH commits AS (
  SELECT ops.name AS op, labels.value AS commit_id, min(runs.time) AS first_time,
         count(*) AS launches, median(ops.kernel_ns) AS median_ns
  FROM ops
  JOIN runs ON runs.run = ops.run AND runs.ok
  JOIN labels ON labels.run = ops.run AND labels.name = 'commit'
  WHERE ops.kernel_ns IS NOT NULL
  GROUP BY ops.name, labels.value
), around AS (
  SELECT *,
         avg(median_ns) OVER (PARTITION BY op ORDER BY first_time, commit_id
                              ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before_ns,
         min(median_ns) OVER (PARTITION BY op ORDER BY first_time, commit_id
                              ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS least_since_ns
  FROM commits
), slower AS (
  SELECT *, row_number() OVER (PARTITION BY op ORDER BY first_time, commit_id) AS place
  FROM around
  WHERE least_since_ns > 1.05 * before_ns
)
SELECT op, commit_id, before_ns, median_ns, 100 * (median_ns / nullif(before_ns, 0) - 1) AS change_percent
FROM slower
WHERE place = 1
ORDER BY op
