spur up makes a cluster of this machine, for root or for anyone else, and spur down stops just that.

Cluster: none

  $ rm -r /etc/slurm; unset SLURM_CONF
  $ me() { bed as user1 "$@"; }

Without a cluster, a command soon gives up and names the cure.

  $ me timeout 8 squeue 2>error; echo "status $?"; grep -c 'spur up' error
  status 1
  1

The node is idle as soon as spur up returns, and a second call changes nothing.

  $ me spur up; me sinfo -h -o '%P %t %N'
  Spur is up on head: * CPUs, * MB, * GPUs (glob)
  default* idle head
  $ me spur up; wait_output 2 pgrep -c -u user1 -x 'spurctld|spurd'
  Spur is already up on head: * (glob)
  2
  $ me spur run id -un
  user1

Another user is told whose ports these are, and cannot stop them.

  $ bed as user2 spur up
  up: error: another user's spurctld is running on this machine
  [1]
  $ bed as user2 spur down; me sinfo -h -o %t
  down: nothing that `spur up` started is running
  idle

A job runs on while the daemons are down, and is found again.

  $ job=$(me sbatch --parsable --wrap 'touch started; wait_for test -e go; exit 3'); wait_for test -e started
  $ me spur down; pgrep -c -r D,R,S -u user1 -x 'spurctld|spurd'
  Spur is down. Running jobs go on, and `spur up` brings the queue back.
  0
  [1]
  $ me spur up >/dev/null; me squeue -h -o %T
  RUNNING
  $ touch go; me wait_job $job; me sacct -nXP -j $job -o State,ExitCode
  FAILED|3:0

A daemon that has died is started again, beside the one that has not.

  $ read -r pid rest <~user1/.local/state/spur/spurctld-head.pid; kill -KILL $pid; wait_for test ! -e /proc/$pid/exe
  $ me spur up; me spur run true; me spur down >/dev/null
  Spur is up on head: * (glob)

A process that has only got a recorded pid is left alone.

  $ bed as user1 sleep 300 & bystander=$!
  $ echo "$bystander $rest" | me tee ~user1/.local/state/spur/spurd-head.pid >/dev/null
  $ me spur down; kill $bystander && echo 'it was alive'
  down: nothing that `spur up` started is running
  it was alive

A daemon that cannot start says why, and nothing is left running.

  $ echo garbage | me tee ~user1/.local/state/spur/controller/spur.db >/dev/null
  $ me spur up 2>error; head -n 1 error; grep -c 'saved state is damaged' error
  up: error: spurctld did not come up
  1

Root's cluster runs everyone's jobs, whatever root's umask.

  $ (umask 077; spur up >/dev/null); bed as user2 sbatch -QW -o said --wrap 'srun id -un'; cat said; spur down >/dev/null
  user2
