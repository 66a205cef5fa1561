The key is replaced with jobs running. Whoever is away, or is left out, needs a new token.
Cluster: none

Each machine has a /var/spool of its own. None has MUNGE, a slurm.conf, or a way to look up another's name.

  $ rm -r /etc/slurm; unset SLURM_CONF; echo 127.0.0.1 localhost >/etc/hosts; mount -t tmpfs none /run/munge
  $ on() {
  >   mkdir -p /run/spools/$1; local machine=$1; shift
  >   bed on $machine sh -c 'mount --bind $0 /var/spool; mount -t tmpfs none /run/munge; exec "$@"' /run/spools/$machine "$@"
  > }
  $ sudo() { on $machine "$@"; }
  $ said() { "$@" 2>&1 | sed 's/^[a-z]*: //'; return ${PIPESTATUS[0]}; }
  $ spur up >/dev/null; said spur token --replace-key
  error: the cluster has no key
  hint: no token has ever been made
  [1]
  $ spur token --machines=4 >line; for machine in c1 c2 g1; do . ./line >/dev/null; done
  $ machine=s1 eval "$(spur token --login)" >/dev/null
  $ on s1 timeout 100 srun -Q -w c1 sh -c 'touch up; wait_for test -e go; echo survived' >output & srun=$!
  $ wait_for test -e up; on g1 spur down >/dev/null

Nothing changes if a name is mistyped, or a machine cannot store the key.

  $ said spur token --replace-key --without c3
  error: no machine 'c3' is connected with the key
  hint: check the name; a machine that is away is left out without being named
  [1]
  $ key=/run/spools/c2/spur/key-c2; mv $key $key.kept; mkdir $key
  $ said spur token --replace-key; rmdir $key; mv $key.kept $key
  error: the key was not replaced
  hint: c2 (10.77.0.3): /var/spool/spur/key-c2: Is a directory
  hint: mend that and try again, or leave those machines out with --without

A controller that dies halfway, when some machines have the new key and others do not, locks nobody out.

  $ read -r c2 _ </run/spools/c2/spur/spurd-c2.pid; read -r head _ </var/spool/spur/spurctld-head.pid
  $ one_key=$(stat -c %s /run/spools/c2/spur/key-c2); has_keys() { test $(stat -c %s /run/spools/c1/spur/key-c1) = $(($1 * one_key)); }
  $ export one_key; export -f has_keys; wait_for bash -c 'has_keys 1'
  $ kill -STOP $c2; spur token --replace-key & asker=$!
  $ wait_for bash -c 'has_keys 2'; kill $asker; kill -KILL $head; kill -CONT $c2; wait_for test ! -e /proc/$head/exe
  $ spur up >/dev/null; on s1 timeout 30 srun -Q -w c2 hostname; on c1 squeue -h -t R -o %N
  c2
  c1

  $ on s1 spur token --replace-key --without c2
  The key has been replaced. These machines have the new one, and any other needs a new token:
    c1 (10.77.0.2)
    s1 (10.77.0.6)

Those two come back with it after a restart, and the job has noticed nothing.

  $ spur down >/dev/null; spur up >/dev/null; on c1 spur down >/dev/null; on c1 spur up
  Spur is up on c1: * (glob)
  $ touch go; wait $srun; cat output
  survived

The others are refused, and so is the old token.

  $ on g1 spurd -D &>g1.log &
  $ for log in g1.log /run/spools/c2/spur/spurd-c2.log; do wait_for grep -q "does not take this machine's key.*spur token" $log; done
  $ wait_for grep -q 'from 10.77.0.3.*its key has been replaced' /var/spool/spur/spurctld-head.log
  $ machine=c2 . ./line 2>&1 | head -n 1
  join: error: 10.77.0.1:6817 does not know this token
  $ machine=c2 eval "$(spur token)"; on c2 timeout 30 srun -Q -w c2 hostname
  Joined cluster spur as c2: * (glob)
  c2
