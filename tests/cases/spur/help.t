`spur --help` is grouped by task, and fits a terminal of 80 columns.
Cluster: none

  $ spur --help | grep '^[A-Z][a-z ]*$'
  Run jobs
  Follow jobs
  See the cluster
  Set up a cluster
  Manage a cluster
  $ spur --help | awk 'length > 80'

`spur help COMMAND` is that command's --help, under either name.

  $ for name in submit squeue why; do diff <(spur help $name) <(spur $name --help); done

A mistyped command gets a suggestion, if one is close.

  $ for word in qeueu sbtach hist lgos frobnicate; do echo $word $(spur $word 2>&1 | grep -o 'mean.*'); done
  qeueu mean `spur queue`?
  sbtach mean `spur sbatch`?
  hist mean `spur history`?
  lgos mean `spur logs`?
  frobnicate
  $ spur help nope
  spur: error: unknown command 'nope'
  [1]
