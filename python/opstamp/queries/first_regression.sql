-- For each op and `machine` label, the first commit from which every commit is over 5% slower than the median of the
-- three before it. So a commit that was slow once is not named. Times are as in op_trend.
WITH totals AS (
  SELECT run, name AS op, sum(kernel_ns) AS total_ns FROM ops WHERE kernel_ns IS NOT NULL GROUP BY run, name
), commits AS (
  SELECT op, coalesce(machines.value, '') AS machine, coalesce(ids.value, runs.run) AS commit_id,
         min(runs.time) AS first_time, count(*) AS runs, sum(runs.warnings) AS warnings, median(total_ns) AS total_ns
  FROM totals
  JOIN runs ON runs.run = totals.run AND runs.ok
  LEFT JOIN labels ids ON ids.run = runs.run AND ids.name = 'commit'
  LEFT JOIN labels machines ON machines.run = runs.run AND machines.name = 'machine'
  GROUP BY op, coalesce(machines.value, ''), coalesce(ids.value, runs.run)
), around AS (
  SELECT *, lag(total_ns) OVER history AS a,
         coalesce(lag(total_ns, 2) OVER history, lag(total_ns) OVER history) AS b,
         coalesce(lag(total_ns, 3) OVER history, lag(total_ns) OVER history) AS c,
         min(total_ns) OVER (PARTITION BY op, machine ORDER BY first_time, commit_id
                             ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS least_since_ns
  FROM commits
  WINDOW history AS (PARTITION BY op, machine ORDER BY first_time, commit_id)
), based AS (
  -- Spark has no median over a moving window.
  SELECT *, greatest(least(a, b), least(greatest(a, b), c)) AS before_ns FROM around
), slower AS (
  SELECT *, row_number() OVER (PARTITION BY op, machine ORDER BY first_time, commit_id) AS place
  FROM based
  WHERE least_since_ns > 1.05 * before_ns
)
SELECT op, machine, commit_id, before_ns, total_ns, 100 * (total_ns / nullif(before_ns, 0) - 1) AS change_percent, warnings
FROM slower
WHERE place = 1
ORDER BY op, machine
