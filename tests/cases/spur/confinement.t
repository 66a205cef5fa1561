Unless TaskPlugin is task/none, a job is held to its CPUs and its memory, with or without root and cgroups.

Cluster: none

  $ rm -r /etc/slurm; unset SLURM_CONF
  $ check() {
  >   bed as $1 spurctld -D --state-dir $1-state &>/dev/null & controller=$!
  >   bed as $1 spurd -D --spool-dir $1-spool &>$1.log & agent=$!
  >   wait_for grep -q registered $1.log
  >   as() { bed as $user "$@"; }; user=$1
  >   as sbatch -Q -W --threads-per-core=1 -c1 -o $1.out --wrap '[ $(nproc) = $SLURM_CPUS_ON_NODE ] && echo bound'; cat $1.out
  >   as sbatch -Q -W --mem=50M -o $1.out --wrap 'x=$(head -c 100M /dev/zero | tr "\0" x); sleep 60; echo survived'
  >   as sacct -XnP -j 2 -o State
  >   as sbatch -Q -W -o $1.out --wrap "exec 9>$1.lock; flock 9; setsid -f env -i sleep 600"
  >   flock -w 30 $1.lock echo 'no strays'
  >   kill $agent $controller; wait $agent $controller
  > }
  $ check root
  bound
  OUT_OF_MEMORY
  no strays
  $ check user1
  bound
  OUT_OF_MEMORY
  no strays
  $ grep -o 'tracking jobs as a subreaper' user1.log
  tracking jobs as a subreaper
