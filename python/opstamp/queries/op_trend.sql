-- Each op's total kernel time in a run, as the median over each commit's runs, and its change from the commit before.
-- Each `machine` label has its own trend. A run with no `commit` label stands alone. Runs with errors are left out.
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
)
SELECT op, machine, commit_id, runs, total_ns,
       100 * (total_ns / nullif(lag(total_ns) OVER history, 0) - 1) AS change_percent, warnings
FROM commits
WINDOW history AS (PARTITION BY op, machine ORDER BY first_time, commit_id)
ORDER BY op, machine, first_time, commit_id
