Three machines and a login machine become a cluster by tokens alone, and nothing between them is in clear text.
Cluster: none

Each machine has a /var/spool of its own. None has MUNGE, a slurm.conf, or a way to look up another's name.

  $ rm -r /etc/slurm; unset SLURM_CONF; echo 127.0.0.1 localhost >/etc/hosts; mount -t tmpfs none /run/munge
  $ on() {
  >   mkdir -p /run/spools/$1; local machine=$1; shift
  >   bed on $machine sh -c 'mount --bind $0 /var/spool; mount -t tmpfs none /run/munge; exec "$@"' /run/spools/$machine "$@"
  > }
  $ sudo() { on $machine "$@"; }

Until it is asked for a token, a cluster has no key and no port.

  $ spur up >/dev/null; ss -Hltn; ls /var/spool/spur/controller | grep -c key
  0
  [1]
  $ tcpdump -Z root -i bed -U --immediate-mode -w capture 2>tcpdump.log & tcpdump=$!
  $ wait_for grep -q listening tcpdump.log

  $ spur token | tee line
  sudo /run/bed/prefix/bin/spur join 10.77.0.1:6817 [0-9a-f]{8}\.[0-9a-f]{32} (re)
  $ machine=c1 . ./line
  Joined cluster spur as c1: * CPUs, * MB, * GPUs (glob)
  $ machine=c2 eval "$(spur token)"
  Joined cluster spur as c2: * (glob)
  $ machine=s1 eval "$(spur token --login)"
  Joined cluster spur as s1: a login machine
  $ on s1 sinfo -h -o '%t %N'; on s1 ss -Hltn
  idle c[1-2],head

Only root can read a key, and no process shows the token.

  $ stat -c '%a %U %n' /var/spool/spur/controller/cluster.key /run/spools/c1/spur/{key,membership}-c1
  600 root /var/spool/spur/controller/cluster.key
  600 root /run/spools/c1/spur/key-c1
  644 root /run/spools/c1/spur/membership-c1
  $ sed 's/.*\.//' line >secret; grep -lsFf secret /proc/[0-9]*/{cmdline,environ} /var/spool/spur/*.log /run/spools/*/spur/*.log | wc -l
  0
  $ on c1 bed as user1 spur token
  token: error: Access/permission denied
  [1]

Users work from a node and from the login machine, as themselves.

  $ printf '#!/bin/sh\n# PRIVATE-SCRIPT\nsrun sh -c "echo PRIVATE-OUTPUT \\$(id -un) \\$(hostname)" | sort\n' >job.sh
  $ on c1 bed as user1 sbatch -QW -N3 -o one job.sh; cat one
  PRIVATE-OUTPUT user1 c1
  PRIVATE-OUTPUT user1 c2
  PRIVATE-OUTPUT user1 head
  $ on s1 bed as user2 sbatch -QW -w c2 -o two job.sh; cat two
  PRIVATE-OUTPUT user2 c2
  $ for machine in c2 s1; do
  >   echo PRIVATE-INPUT | on $machine bed as user1 timeout 30 srun -Q -N3 sh -c 'echo $(cat) $(hostname)' | sort | xargs
  > done
  PRIVATE-INPUT c1 PRIVATE-INPUT c2 PRIVATE-INPUT head
  PRIVATE-INPUT c1 PRIVATE-INPUT c2 PRIVATE-INPUT head

So do spur logs, sbcast and sattach. The output is in a folder that only the head has.

  $ job=$(on s1 sbatch --parsable -W -w head -o /var/spool/out --wrap 'echo PRIVATE-LOG'); on s1 spur logs $job
  PRIVATE-LOG
  $ on s1 bed as user1 timeout 30 salloc -Q -w c2 sh -c 'sbcast job.sh $PWD/copy' && cmp job.sh copy
  $ job=$(on s1 bed as user1 sbatch --parsable -w c1 --wrap 'srun sh -c "touch up; until [ -e go ]; do echo PRIVATE-TICK; sleep 0.1; done"')
  $ wait_for test -e up; on s1 bed as user1 timeout 30 sattach $job.0 >attached &
  $ wait_for grep -q PRIVATE-TICK attached; touch go; wait_job $job

The capture has all that traffic, and a line sent in clear text shows that it would have shown the rest.

  $ on c1 bash -c 'echo PUBLIC-LINE >/dev/udp/10.77.0.3/9'; wait_for grep -q PUBLIC-LINE capture; kill $tcpdump; wait $tcpdump
  $ for port in 6817 6818; do test "$(tcpdump -Z root -nr capture "tcp port $port" 2>/dev/null | grep -vc 'length 0$')" -gt 10 && echo seen; done
  seen
  seen
  $ grep -acF -e PRIVATE -e user1 -f secret capture
  0
  [1]

A machine remembers its cluster, so a plain spurd joins it again.

  $ on c2 spur down >/dev/null; on c2 spurd; on c2 timeout 30 srun -Q -w c2 hostname
  c2
  $ on s1 spur down >/dev/null; on s1 spur up; on s1 squeue -h
  Spur is up on s1: a login machine

One that leaves keeps nothing.

  $ on s1 spur leave; ls /run/spools/s1/spur | grep -c 'key\|membership'
  This machine has left its cluster. Jobs that are running on it go on.
  0
  [1]

Someone who is not root can do all this too, for themselves, even with one home folder on every machine.

  $ for machine in c1 c2; do on $machine spur leave; done >/dev/null; spur down >/dev/null
  $ bed as user1 spur up >/dev/null; bed as user1 spur token | tee line
  spur join 10.77.0.1:6817 * (glob)
  $ on c1 bed as user1 sh line; on c1 bed as user1 timeout 30 srun -Q -N2 hostname | sort
  Joined cluster spur as c1: * (glob)
  c1
  head
  $ on c1 bed as user2 squeue 2>/dev/null
  [1]
